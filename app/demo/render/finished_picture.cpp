#include "demo/render/finished_picture.hpp"

namespace embers {

// An unsized format lets the driver take the layout as it is.
void FinishedPicture::bind(Size size) {
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, texture_.name());
  if (std::exchange(size_, size) == size) return;
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size.width, size.height, 0, GL_BGRA,
               GL_UNSIGNED_INT_8_8_8_8_REV, nullptr);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_.name());
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.name(),
                         0);
}

void FinishedPicture::load(Rect part, GLuint pixels, Size size) {
  bind(size);
  const auto read_from = [](int row_length, int left, int top) {
    glPixelStorei(GL_UNPACK_ROW_LENGTH, row_length);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, left);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, top);
  };
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels);
  read_from(size.width, part.left, part.top);
  glTexSubImage2D(GL_TEXTURE_2D, 0, part.left, part.top, part.right - part.left,
                  part.bottom - part.top, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, nullptr);
  read_from(0, 0, 0);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

void FinishedPicture::keep(Rect part, GLuint framebuffer, Size size) {
  bind(size);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer_.name());
  glBlitFramebuffer(part.left, size_.height - part.top, part.right, size_.height - part.bottom,
                    part.left, part.top, part.right, part.bottom, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

void FinishedPicture::show(Rect part, GLuint framebuffer) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_.name());
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  glBlitFramebuffer(part.left, part.top, part.right, part.bottom, part.left,
                    size_.height - part.top, part.right, size_.height - part.bottom,
                    GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

}  // namespace embers
