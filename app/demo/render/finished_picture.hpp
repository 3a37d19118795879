#pragma once

#include "demo/gl/gl_objects.hpp"
#include "demo/render/look.hpp"
#include "demo/settings/settings.hpp"

namespace embers {

// Pixels that need only be copied to the screen. They are 0xAARRGGBB in rows from the top, as a
// window's are, so that software GL does each copy with memcpy.
class FinishedPicture {
 public:
  void load(Rect part, GLuint pixels, Size size);
  void keep(Rect part, GLuint framebuffer, Size size);
  void show(Rect part, GLuint framebuffer) const;

 private:
  void bind(Size size);

  GlTexture texture_;
  GlFramebuffer framebuffer_;
  Size size_{0, 0};
};

}  // namespace embers
