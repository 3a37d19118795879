// The looks that only the renderer splat has.
#pragma once

#include "demo/scenes/scene.hpp"

namespace embers {

struct Effects {
  double trail_seconds = 0;
  double point_size = 1;     // in pixels, at half its brightness
  bool is_coloured = false;  // by red, green and blue, not by a palette

  bool any() const { return trail_seconds > 0 || point_size > 1 || is_coloured; }
};

// The user's own choice wins over the kernel's file. Throws InputError.
Effects effects_of(const Scene& scene, const Settings& settings);

}  // namespace embers
