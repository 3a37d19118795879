#pragma once

#include <memory>

#include "base/files/png.hpp"
#include "demo/gl/gl_objects.hpp"

namespace embers {

// A picture that the UI shows, uploaded once.
class PictureTexture {
 public:
  GLuint name_for(const std::shared_ptr<const Picture>& picture) {
    if (picture && picture != uploaded_) {
      glBindTexture(GL_TEXTURE_2D, texture_.name());
      glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, picture->size.width, picture->size.height, 0, GL_RGB,
                   GL_UNSIGNED_BYTE, picture->rgb.data());
      glGenerateMipmap(GL_TEXTURE_2D);
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
      uploaded_ = picture;
    }
    return texture_.name();
  }

 private:
  GlTexture texture_;
  std::shared_ptr<const Picture> uploaded_;
};

}  // namespace embers
