#include "render/spark_shader.hpp"

#include <cmath>
#include <glm/gtc/type_ptr.hpp>

namespace embers {

void SparkShader::draw(const GlBuffer& sparks, const Camera& camera, const Look& look) const {
  const auto set = [&](const char* name, double value) {
    glUniform1f(program_.uniform(name), static_cast<float>(value));
  };
  program_.use();
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_BUFFER, texture_.name());
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, sparks.name());
  glUniformMatrix4x3fv(program_.uniform("projection"), 1, GL_FALSE,
                       glm::value_ptr(camera.projection()));
  glUniform2i(program_.uniform("size"), camera.size().width, camera.size().height);
  set("focal_pixels", camera.focal_pixels());
  set("focus", camera.distance());
  // Where there are many, each is smaller.
  set("radius", look.style.spark_metres * std::pow(2048.0 / std::max(look.sparks, 1024U), 0.3));
  set("seconds", look.streaks * look.style.streak_steps * look.step_seconds);
  set("gain", std::exp2(look.exposure_stops));

  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_COLOR);
  for (int mirrored = look.style.has_floor && camera.eye().y > 0 ? 1 : 0; mirrored >= 0;
       --mirrored) {
    glUniform1i(program_.uniform("mirrored"), mirrored);
    glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(3 * look.sparks));
  }
  glDisable(GL_BLEND);
}

}  // namespace embers
