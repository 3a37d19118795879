#pragma once

#include "way.hpp"

namespace embers::interop {

// An OpenGL texture, and an OpenCL image of the same shape. Where the image cannot be the texture
// itself, the pixels travel through a shared buffer. On the path `external`, that stays on the GPU.
class Texture {
 public:
  Texture(Way& way, size_t width, size_t height, Format format);

  size_t bytes() const;
  const GlName& gl() const { return gl_; }

  // These two are OpenGL's.
  void pack_into(unsigned buffer, void* or_memory = nullptr) const;
  void unpack_from(unsigned buffer) const;

  // These are OpenCL's, for a texture that travels.
  void make_image();
  cl_mem image() const { return image_.get(); }
  void copy_from(cl_mem buffer) const;
  void copy_to(cl_mem buffer) const;

 private:
  Way& way_;
  size_t width_;
  size_t height_;
  Format format_;
  GlName gl_;
  Held<cl_mem> image_;
};

// Whether pixels that OpenCL writes into OpenGL's own texture of this format arrive.
bool wraps_textures(Way& way, Format format);

}  // namespace embers::interop
