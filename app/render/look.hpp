#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "core/palette.hpp"
#include "measure/status.hpp"

namespace embers {

struct Look {
  uint64_t particles = 1;  // each shines with its share, so exposure holds at any count
  uint32_t sparks = 0;     // in the last buffer, if there are any
  double step_seconds = 0;
  double exposure_stops = 0;
  double glow = 1;
  double streaks = 1;
  // Behind the UI. It is cleared to this colour, which costs software GL far less than drawing the
  // scene there and then blending a window over it.
  Rect plate;
  glm::vec3 plate_colour{};
  SceneStyle style;
  Palette palette;

  // vec3 palette(float heat), with the colours as constants: software GL is slow to read uniforms.
  std::string palette_glsl() const;
};

}  // namespace embers
