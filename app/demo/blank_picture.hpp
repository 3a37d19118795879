#pragma once

#include "render/camera.hpp"
#include "scenes/simulation.hpp"

namespace embers {

// Why the user's kernel shows nothing, if a sample of its particles says that it does.
std::vector<Warning> blank_picture_warnings(const Simulation& simulation, const Camera& camera);

}  // namespace embers
