// The experiments on a scene, in order. The window and the command line both run them from here.
#pragma once

#include <functional>

#include "demo/scenes/simulation.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

struct Inquiry {
  // It may go on running between checkpoints, and is only read.
  std::function<const Simulation&()> simulation;
  Settings settings;
  FrameInput input;
  uint64_t room_bytes = UINT64_MAX;  // of device memory that the experiments may take
  std::optional<SweepEffort> sweep;  // of each kernel whose local size is free to choose
  bool examines = true;              // the leading kernel and a slow other one, with parts removed
};

// Does what is asked, and measures the ceilings, unless `measured` has those or the evidence
// already. They grow as it goes, and a sweep's winners are cached.
void investigate(const Inquiry& inquiry, Measurements& measured, Monitor& monitor);

// The same evidence, for any kernel that runs.
Evidence examine_kernel(const Inquiry& inquiry, std::string_view kernel,
                        const Measurements& measured, Monitor& monitor);

}  // namespace embers
