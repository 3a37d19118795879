#pragma once

#include <filesystem>

#include "demo/scenes/simulation.hpp"

namespace embers {

constexpr uint64_t max_saved_particles = 16 * mebi;

// Throws InputError past max_saved_particles.
void require_saveable(uint64_t particles);

// A row a particle, in index order, with digits enough to give back each float exactly.
void save_state(const Simulation& simulation, const std::filesystem::path& path);

// In the working folder, by the time of day.
std::filesystem::path name_by_time(std::string_view extension);

}  // namespace embers
