#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "demo/settings/settings.hpp"
#include "measure/device/opencl.hpp"

namespace embers {

// Rows that take (x, y, z, 1) to column * depth, row * depth and depth.
using Projection = std::array<std::array<float, 4>, 3>;
glm::dvec3 projected(const Projection& rows, glm::dvec4 point);  // w is 0 for a direction

// What a frame's kernels get from the window.
struct FrameInput {
  bool moving = true;  // false only redraws
  bool shown = true;   // false is a step that only catches up with the clock
  // The picture shows the particles this far on, so that it is smooth at any rate.
  float lead_steps = 0;
  Projection projection{};
  float focal_pixels = 0;
  float pixels_per_metre = 0;  // at the camera's target
  std::array<float, 3> ray_origin{};
  std::array<float, 3> ray_direction{};
  float pull = 0;
  float gain = 1;
  float glow = 1;
  int channel = 0;         // that a pass over coloured particles adds up: red, green or blue
  uint32_t lots = 0;       // another number gives each particle other luck with shade and blur
  int hidden_columns = 0;  // on the left, behind the panel; they need no colour

  // The same view, for a picture of `scale` times the size.
  FrameInput resized(float scale) const;

  // What the projection makes of a metre. A job's camera may scale it, and so does fluid.
  double depth_of_metre() const;

  // As kernels/view.cl and kernels/picture.cl take them.
  cl_float16 view(double step_seconds) const;
  cl_float8 ray() const;
  cl_float16 camera() const;

  // The pixels around a cube: left, bottom, right and top.
  cl_int4 bounds_of(glm::vec3 centre, float half_side) const;
};

}  // namespace embers
