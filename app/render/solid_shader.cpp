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

Coverage SolidShader::coverage(std::span<const uint32_t> words, uint64_t particles) {
  const auto lit = std::ranges::count_if(words.first(words.size() - 1),
                                         [](uint32_t word) { return word >> 24 != 0xff; });
  return {particles - (UINT32_MAX - words.back()), static_cast<uint64_t>(lit)};
}

}  // namespace embers
