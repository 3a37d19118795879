// Decides each "auto" of the kernels from the device and the count.
#pragma once

#include <map>

#include "scenes/simulation.hpp"

namespace embers {

uint64_t resolve_particles(const Settings& settings, const DeviceFacts& device);

// `renderer` is points or splat.
ProgramSpec plan_program(const Settings& settings, const Device& device, Renderer renderer);

// What the settings ask for, else a sweep's winner, else a size that suits most devices.
void choose_local_sizes(Simulation& simulation, const Settings& settings,
                        std::map<Timing, size_t> tuned);

// Device memory for each particle, and how many the device has room for.
uint64_t bytes_per_particle(const ProgramSpec& spec);
uint64_t usable_bytes(const DeviceFacts& device);

// The most that fit, once each "auto" has made its choice for a large count.
uint64_t most_particles(const Settings& settings, const DeviceFacts& device);

// Throws InputError, with a count that would fit.
void require_room(uint64_t particles, const ProgramSpec& spec, const DeviceFacts& device);

}  // namespace embers
