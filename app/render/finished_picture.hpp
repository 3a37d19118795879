#pragma once

#include "core/settings.hpp"
#include "render/gl_objects.hpp"

namespace embers {

// Shows a picture that kernels have finished: rows of 0xAARRGGBB from the bottom, as
// kernels/picture.cl makes them. No shader runs, and the buffer never leaves the GPU.
class FinishedPicture {
 public:
  void take(const GlBuffer& pixels, Size size) {
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, texture_.name());
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_.name());
    if (std::exchange(size_, size) != size) {
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_BGRA, layout,
                   nullptr);
      glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                             texture_.name(), 0);
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels.name());
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, GL_BGRA, layout, nullptr);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  }

  // Stretches it over the framebuffer that is bound for drawing.
  void show(Size target) const {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_.name());
    glBlitFramebuffer(0, 0, size_.width, size_.height, 0, 0, target.width, target.height,
                      GL_COLOR_BUFFER_BIT, size_ == target ? GL_NEAREST : GL_LINEAR);
  }

 private:
  static constexpr GLenum layout = GL_UNSIGNED_INT_8_8_8_8_REV;

  GlTexture texture_;
  GlFramebuffer framebuffer_;
  Size size_{0, 0};
};

}  // namespace embers
