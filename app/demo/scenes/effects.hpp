// The looks that only the renderer splat has.
#pragma once

#include "demo/settings/settings.hpp"

namespace embers {

struct Scene;

struct Effects {
  double trail_seconds = 0;
  double point_size = 1;     // in pixels, at half its brightness
  bool is_coloured = false;  // by red, green and blue, not by a palette
  double shadow = 0;
  Sun sun;
  double aperture = 0;
  double focus = 1;
  bool is_denoised = false;  // where it can be, so it is not one of `any`

  // These go through kernels/output/develop.cl.
  bool are_developed() const { return trail_seconds > 0 || point_size > 1 || is_coloured; }
  bool any() const { return are_developed() || shadow > 0 || aperture > 0; }
};

// The user's own choice wins over the kernel's file, and that over the preset. Throws InputError.
Effects effects_of(const Scene& scene, const Settings& settings, uint64_t particles);

}  // namespace embers
