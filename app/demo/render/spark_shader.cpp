#include "demo/render/spark_shader.hpp"

namespace embers {

void SparkShader::draw(GLuint streaks, uint32_t count, Size size) const {
  program_.use();
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_BUFFER, texture_.name());
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, streaks);
  glUniform2i(program_.uniform("size"), size.width, size.height);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_COLOR);
  glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(3 * count));
  glDisable(GL_BLEND);
}

}  // namespace embers
