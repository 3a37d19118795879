// The galaxy's starting states. The total mass is 1, and the discs lie in the x-z plane.
#pragma once

#include <vector>

#include "demo/scenes/simulation.hpp"

namespace embers {

enum class GalaxyModel { disc, collision, plummer, cube, bar };
inline constexpr auto galaxy_model_names = name_list("disc", "collision", "plummer", "cube", "bar");

struct Star {
  Particle motion;
  float mass;
};

struct GalaxyRecipe {
  GalaxyModel model;
  uint64_t count;
  uint32_t seed;
  double gravity;
  double softening;
};

// At rest as a whole, around the origin. The stars nearest a centre come first.
std::vector<Star> make_galaxy(const GalaxyRecipe& recipe);

}  // namespace embers
