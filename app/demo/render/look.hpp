#pragma once

#include <algorithm>
#include <glm/vec3.hpp>
#include <vector>

#include "demo/settings/palette.hpp"
#include "demo/status/status.hpp"

namespace embers {

struct Look {
  uint64_t particles = 1;  // each shines with its share, so exposure holds at any count
  uint32_t streaks = 0;    // to draw from the last buffer
  double exposure_stops = 0;
  double glow = 1;
  // Behind the UI. The scene is not drawn there, and the UI clears it to this colour, which costs
  // software GL far less than blending a window over the scene.
  Rect plate;
  glm::vec3 plate_colour{};
  SceneStyle style;
  Palette palette;
  std::optional<VertexLayout>
      vertices;  // else each buffer has a position and a heat for each point

  // Those on the left that the plate hides from top to bottom.
  int hidden_columns(Size size) const {
    return plate.left == 0 && plate.top == 0 && plate.bottom >= size.height
               ? std::min(plate.right, size.width)
               : 0;
  }

  // vec3 palette(float heat), with the colours as constants: software GL is slow to read uniforms.
  std::string palette_glsl() const;
};

}  // namespace embers
