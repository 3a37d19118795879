// What the shaders for points and the kernels for splat agree on.
#pragma once

#include <algorithm>

#include "base/range.hpp"
#include "demo/settings/palette.hpp"

namespace embers {

inline Size shrunk(Size size, int factor) {
  return {(size.width + factor - 1) / factor, (size.height + factor - 1) / factor};
}

// The glow's pyramid, which has two levels at least.
inline std::vector<Size> glow_levels(Size picture, int shrink) {
  constexpr int smallest_height = 16;
  std::vector<Size> levels{shrunk(picture, shrink)};
  do {
    levels.push_back(shrunk(levels.back(), 2));
  } while (levels.back().height > smallest_height);
  return levels;
}

inline std::array<float, 3> floor_light(const Palette& palette) {
  std::array<float, 3> light = palette[palette.size() * 2 / 3];
  const float brightest = std::ranges::max(light);
  for (float& channel : light) channel = 0.004F + 0.028F * channel / (0.2F + brightest);
  return light;
}

}  // namespace embers
