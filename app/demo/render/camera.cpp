#include "demo/render/camera.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "demo/settings/axes.hpp"

namespace embers {
namespace {

constexpr double focal_heights = 1.3;  // a vertical field of view of 42 degrees

}  // namespace

Camera::Camera(const CameraPose& pose, Size size, float covered_width)
    : size_(size),
      distance_(static_cast<float>(pose.distance)),
      centre_(glm::vec2(size.width, size.height) / 2.0F) {
  const glm::mat3 axes = axes_of(pose);
  right_ = axes[0];
  up_ = axes[1];
  forward_ = axes[2];
  eye_ = glm::vec3(pose.target[0], pose.target[1], pose.target[2]) - forward_ * distance_;
  covered_width = std::min(covered_width, 1.4F * centre_.x);
  centre_.x += covered_width / 2;
  // A narrow picture shrinks the view instead of cutting off its sides.
  focal_pixels_ =
      static_cast<float>(focal_heights) *
      std::min(static_cast<float>(size.height), static_cast<float>(size.width) - covered_width);
}

glm::mat4x3 Camera::projection() const {
  // Depth is scaled for a job of another size, so that one near plane serves all.
  const float scale =
      std::clamp<float>(distance_, CameraPose::min_distance, CameraPose::max_distance) / distance_;
  const auto row = [&](glm::vec3 axis) { return glm::vec4(axis, -glm::dot(axis, eye_)) * scale; };
  return glm::transpose(glm::mat3x4(row(right_ * focal_pixels_ + forward_ * centre_.x),
                                    row(up_ * focal_pixels_ + forward_ * centre_.y),
                                    row(forward_)));
}

std::array<std::array<float, 4>, 3> Camera::projection_rows() const {
  const glm::mat3x4 rows = glm::transpose(projection());
  const auto row = [&](int i) { return std::array{rows[i].x, rows[i].y, rows[i].z, rows[i].w}; };
  return {row(0), row(1), row(2)};
}

std::optional<glm::vec2> Camera::pixel_of(glm::vec3 point) const {
  const glm::vec3 at = projection() * glm::vec4(point, 1);
  if (at.z <= 0) return std::nullopt;
  return glm::vec2(at) / at.z;
}

glm::mat3 Camera::rays() const {
  return {right_ / focal_pixels_, up_ / focal_pixels_,
          forward_ - (right_ * centre_.x + up_ * centre_.y) / focal_pixels_};
}

void orbit(CameraPose& pose, glm::dvec2 drag) {
  constexpr double degrees_per_height = 180;
  pose.yaw_degrees = std::remainder(pose.yaw_degrees - drag.x * degrees_per_height, 360);
  pose.pitch_degrees = std::clamp(pose.pitch_degrees + drag.y * degrees_per_height,
                                  -CameraPose::max_pitch_degrees, CameraPose::max_pitch_degrees);
}

void pan(CameraPose& pose, glm::dvec2 drag, double scale) {
  const glm::dvec3 shift =
      axes_of(pose) * glm::dvec3(-drag.x, drag.y, 0) * (pose.distance / focal_heights);
  for (int axis = 0; axis < 3; ++axis) {
    double& coordinate = pose.target.at(axis);
    coordinate = std::clamp(coordinate + shift[axis], -CameraPose::max_distance * scale,
                            CameraPose::max_distance * scale);
  }
}

CameraPose swayed(CameraPose pose, double seconds) {
  pose.yaw_degrees += 16 * std::sin(seconds / 9);
  pose.pitch_degrees = std::min(pose.pitch_degrees + 2 * (1 - std::cos(seconds / 5.5)),
                                CameraPose::max_pitch_degrees);
  return pose;
}

void zoom(CameraPose& pose, double wheel_clicks, double scale) {
  pose.distance =
      std::clamp(pose.distance * std::pow(0.9, wheel_clicks),
                 CameraPose::min_distance * std::min(scale, 1.0), CameraPose::max_distance * scale);
}

}  // namespace embers
