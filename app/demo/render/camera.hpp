#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>

#include "demo/settings/settings.hpp"

namespace embers {

// A pose seen through a picture. Pixels count from the bottom left, as in OpenGL.
class Camera {
 public:
  // The target is centred in what is left beside `covered_width` pixels of UI on the left.
  Camera(const CameraPose& pose, Size size, float covered_width = 0);

  void shift(glm::vec2 pixels) { centre_ += pixels; }

  Size size() const { return size_; }
  glm::vec3 eye() const { return eye_; }
  glm::vec2 centre() const { return centre_; }
  float distance() const { return distance_; }
  float focal_pixels() const { return focal_pixels_; }
  float pixels_per_metre() const { return focal_pixels_ / distance_; }  // at the target

  // Takes (x, y, z, 1) to column * depth, row * depth and depth.
  glm::mat4x3 projection() const;

  std::array<std::array<float, 4>, 3> projection_rows() const;

  // Empty for a point behind the eye.
  std::optional<glm::vec2> pixel_of(glm::vec3 point) const;

  // Takes (column, row, 1) to the direction of that pixel's ray, not normalised.
  glm::mat3 rays() const;

 private:
  Size size_;
  float distance_;
  float focal_pixels_ = 0;
  glm::vec2 centre_;
  glm::vec3 forward_, right_, up_, eye_;
};

// Slowly to and fro, so that the picture shows its depth.
CameraPose swayed(CameraPose pose, double seconds);

// Drags are in heights of the picture, with y down.
void orbit(CameraPose& pose, glm::dvec2 drag);
// `scale` is that of the scene, and so of the limits.
void pan(CameraPose& pose, glm::dvec2 drag, double scale = 1);
void zoom(CameraPose& pose, double wheel_clicks, double scale = 1);

}  // namespace embers
