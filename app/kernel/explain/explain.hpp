// Why a kernel is slow: count in the simulator, then time each suspect's removal on the device.
#pragma once

#include "demo/experiments/investigation.hpp"
#include "demo/scenes/simulation.hpp"
#include "kernel/explain/explanation.hpp"
#include "kernel/explain/trials.hpp"

namespace embers {

// Both measure `ceilings` if there are none, and fill in their result as they go. A kernel that has
// a name already keeps it.
void explain_job(const Device& device, const Job& job, std::optional<Ceilings>& ceilings,
                 Monitor& monitor, Explanation& explanation);

// Changes that were found on another launch of the same kernel, each with its cause, on this one.
std::vector<Retrial> retry_changes(const Device& device, const Job& job, const Ceilings& ceilings,
                                   std::span<const std::pair<Cause, TimedChange*>> changes,
                                   Monitor& monitor);

// Each kernel that takes a good part of the scene's frame, the slowest first, or `only` that one.
// Its verdict is that of its evidence in `measured`, if there is any, which gains what is found
// here.
void explain_scene(const Inquiry& inquiry, Measurements& measured, Monitor& monitor,
                   std::vector<Explanation>& explanations, std::string_view only = "");

}  // namespace embers
