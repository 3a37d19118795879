#pragma once

#include "base/files/png.hpp"
#include "demo/gl/gl_objects.hpp"

namespace embers {

// A copy of a framebuffer. Between two sizes, the picture is fitted with black bars.
class KeptPicture {
 public:
  explicit KeptPicture(Size extent);

  void copy_from(GLuint framebuffer, Size its_size) const;
  // Leaves that framebuffer bound.
  void copy_to(GLuint framebuffer, Size its_size) const;
  Picture read() const;
  void write(const Picture& picture) const;  // of the same size
  GLuint framebuffer() const { return framebuffer_.name(); }

  const Size size;

 private:
  GlTexture pixels_;
  GlFramebuffer framebuffer_;
};

}  // namespace embers
