#include "render/solid_shader.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

namespace embers {

void SolidShader::bind(const GlBuffer& words, const Camera& camera, const Look& look) const {
  program_.use();
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_BUFFER, texture_.name());
  glTexBuffer(GL_TEXTURE_BUFFER, GL_R32UI, words.name());
  glUniform2i(program_.uniform("size"), camera.size().width, camera.size().height);
  glUniform3fv(program_.uniform("eye"), 1, glm::value_ptr(camera.eye()));
  glUniformMatrix3fv(program_.uniform("rays"), 1, GL_FALSE, glm::value_ptr(camera.rays()));
  for (const auto& [name, value] : look.uniforms)
    glUniform4fv(program_.uniform(name), 1, value.data());
  glUniform1f(program_.uniform("centre_depth"), camera.projection_rows()[2][3]);
  glUniform1f(program_.uniform("focal_pixels"), camera.focal_pixels());
  glUniform1f(program_.uniform("gain"), static_cast<float>(std::exp2(look.exposure_stops)));
}

Coverage SolidShader::coverage(const GlBuffer& words, Size size, uint64_t particles) {
  const std::vector<uint32_t> pixels = read_words(words, size.pixels() + 1);
  const auto empty = static_cast<size_t>(std::count(pixels.begin(), pixels.end() - 1, UINT32_MAX));
  return {particles - (UINT32_MAX - pixels.back()), size.pixels() - empty};
}

}  // namespace embers
