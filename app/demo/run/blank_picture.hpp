#pragma once

#include "demo/render/camera.hpp"
#include "demo/scenes/simulation.hpp"

namespace embers {

// Why the user's kernel shows nothing, if a sample of its particles says that it does.
std::vector<Warning> blank_picture_warnings(const Simulation& simulation, const Camera& camera);

// Why the times of such frames are not those of the usual work; empty if there are no warnings.
std::string flaw_in(std::span<const Warning> blank_picture);

}  // namespace embers
