// From settings to a simulation: decides each "auto" of the kernels from the device and the count.
#pragma once

#include <map>

#include "demo/scenes/simulation.hpp"

namespace embers {

using TunedSizes = std::map<std::string, size_t, std::less<>>;  // by kernel

uint64_t resolve_particles(const Scene& scene, const Settings& settings, const DeviceFacts& device);

// `renderer` is points or splat. Throws InputError for settings that the scene cannot honour, and
// for too many particles, with a count that would fit.
ProgramSpec plan_program(const Scene& scene, const Settings& settings, const Device& device,
                         Renderer renderer);

// Each is what the settings ask for, else a sweep's winner, else the table's.
void choose_local_sizes(Simulation& run, const Settings& settings, const TunedSizes& tuned);

// The one way to a simulation. It shares the program and the particles of `earlier` if they still
// serve; if its `state` is null, `fill` it.
std::unique_ptr<Simulation> assemble(const ClContext& context, const ProgramSpec& spec,
                                     const Settings& settings, const Simulation* earlier = nullptr,
                                     const TunedSizes& tuned = {});

// For the panel, which disables their controls.
std::vector<Refusal> refusals_of(const Simulation& run, const Settings& settings);

// Device memory for each particle, and in all.
uint64_t bytes_per_particle(const ProgramSpec& spec);
uint64_t usable_bytes(const DeviceFacts& device);

// The most that fit, once each "auto" has made its choice for a large count.
uint64_t most_particles(const Scene& scene, const Settings& settings, const DeviceFacts& device);

}  // namespace embers
