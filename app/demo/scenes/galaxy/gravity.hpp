// What the two ways to find the galaxy's gravity have in common.
#pragma once

#include <cmath>

#include "demo/scenes/simulation.hpp"

namespace embers {

enum class GravityVariant { naive, tiled, fast, tree };

// The galaxy's scratch buffers. Only the tree has more than the first two.
enum GalaxyBuffer {
  bodies_buffer,
  pulls_buffer,
  keys_buffer,
  moved_keys_buffer,
  tallies_buffer,
  sorted_bodies_buffer,
  blocks_buffer,
  cells_buffer
};

inline GravityVariant variant_of(const Simulation& run) {
  return static_cast<GravityVariant>(run.parameter("variant"));
}

inline float softening_squared(const Simulation& run) {
  return static_cast<float>(std::pow(run.parameter("softening"), 2));
}

}  // namespace embers
