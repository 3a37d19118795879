#pragma once

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/trigonometric.hpp>

namespace embers {

// Of a CameraPose or a Sun. Columns: right, up and forward.
template <class Angles>
glm::dmat3 axes_of(const Angles& angles) {
  const double yaw = glm::radians(angles.yaw_degrees);
  const double pitch = glm::radians(angles.pitch_degrees);
  const glm::dvec3 forward(-std::sin(yaw) * std::cos(pitch), -std::sin(pitch),
                           -std::cos(yaw) * std::cos(pitch));
  const glm::dvec3 right(std::cos(yaw), 0, -std::sin(yaw));
  return {right, glm::cross(right, forward), forward};
}

}  // namespace embers
