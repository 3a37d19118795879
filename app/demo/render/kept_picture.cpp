#include "demo/render/kept_picture.hpp"

#include <algorithm>

#include "demo/gl/surface.hpp"

namespace embers {
namespace {

void copy_fitted(GLuint from, Size from_size, GLuint to, Size to_size) {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
  const int width = std::min(to_size.width, from_size.width * to_size.height / from_size.height);
  const int height = std::min(to_size.height, from_size.height * to_size.width / from_size.width);
  const int left = (to_size.width - width) / 2;
  const int bottom = (to_size.height - height) / 2;
  glClearColor(0, 0, 0, 1);
  if (from_size != to_size) glClear(GL_COLOR_BUFFER_BIT);
  glBlitFramebuffer(0, 0, from_size.width, from_size.height, left, bottom, left + width,
                    bottom + height, GL_COLOR_BUFFER_BIT,
                    from_size == to_size ? GL_NEAREST : GL_LINEAR);
}

}  // namespace

KeptPicture::KeptPicture(Size extent) : size(extent) {
  glBindTexture(GL_TEXTURE_2D, pixels_.name());
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               nullptr);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, pixels_.name(), 0);
  check_gl("make a render target");
}

void KeptPicture::copy_from(GLuint framebuffer, Size its_size) const {
  copy_fitted(framebuffer, its_size, framebuffer_.name(), size);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

void KeptPicture::copy_to(GLuint framebuffer, Size its_size) const {
  copy_fitted(framebuffer_.name(), size, framebuffer, its_size);
}

void KeptPicture::write(const Picture& picture) const {
  glBindTexture(GL_TEXTURE_2D, pixels_.name());
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, GL_RGB, GL_UNSIGNED_BYTE,
                  picture.rgb.data());
}

Picture KeptPicture::read() const { return read_framebuffer(framebuffer_.name(), size); }

}  // namespace embers
