#include "demo/scenes/frame_input.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <glm/matrix.hpp>

namespace embers {

glm::dvec3 projected(const Projection& rows, glm::dvec4 point) {
  const auto along = [&](size_t row) {
    return glm::dot(glm::dvec4(glm::make_vec4(rows.at(row).data())), point);
  };
  return {along(0), along(1), along(2)};
}

FrameInput FrameInput::resized(float scale) const {
  FrameInput input = *this;
  input.focal_pixels *= scale;
  for (const size_t axis : {0, 1}) {
    for (float& term : input.projection.at(axis)) term *= scale;
  }
  return input;
}

double FrameInput::depth_of_metre() const {
  return glm::length(glm::make_vec3(projection[2].data()));
}

cl_float16 FrameInput::view(double step_seconds) const {
  cl_float16 lanes{};
  for (size_t row = 0; row < 3; ++row) std::ranges::copy(projection.at(row), &lanes.s[4 * row]);
  lanes.s[12] = lead_steps * static_cast<float>(step_seconds);
  lanes.s[13] = static_cast<float>(channel);
  return lanes;
}

cl_float8 FrameInput::ray() const {
  cl_float8 lanes{};
  std::ranges::copy(ray_origin, &lanes.s[0]);
  lanes.s[3] = pull;
  std::ranges::copy(ray_direction, &lanes.s[4]);
  return lanes;
}

cl_float16 FrameInput::camera() const {
  const auto& [across, up, ahead] = projection;
  const glm::dmat3 rays = glm::inverse(glm::transpose(glm::dmat3(
      glm::make_vec3(across.data()), glm::make_vec3(up.data()), glm::make_vec3(ahead.data()))));
  const double scale = depth_of_metre();
  const glm::mat4 lanes(glm::vec4(-(rays * glm::dvec3(across[3], up[3], ahead[3])), ahead[3]),
                        glm::vec4(rays[0] * scale, gain),
                        glm::vec4(rays[1] * scale, 1 / focal_pixels),
                        glm::vec4(rays[2] * scale, scale));
  cl_float16 result{};
  std::copy_n(glm::value_ptr(lanes), 16, &result.s[0]);
  return result;
}

cl_int4 FrameInput::bounds_of(glm::vec3 centre, float half_side) const {
  constexpr int far = 1 << 20;
  glm::vec2 low(far);
  glm::vec2 high(-far);
  for (int corner = 0; corner < 8; ++corner) {
    const glm::vec3 side(corner % 2, corner / 2 % 2, corner / 4);
    const glm::vec3 at = projected(projection, {centre + (2.0F * side - 1.0F) * half_side, 1});
    if (at.z < 0.01F) return {{0, 0, far, far}};
    const glm::vec2 pixel = glm::clamp<2, float>(glm::vec2(at) / at.z, -far, far);
    low = glm::min(low, pixel);
    high = glm::max(high, pixel);
  }
  const glm::ivec4 bounds(low - 1.0F, high + 1.0F);
  return {{bounds.x, bounds.y, bounds.z, bounds.w}};
}

}  // namespace embers
