#pragma once

#include "scenes/galaxy_models.hpp"

namespace embers {

// Replaces every body of a running galaxy. Its energy drift is counted from here.
void place_stars(const Simulation& run, std::span<const Star> stars);

}  // namespace embers
