#pragma once

#include "kernel/steps/step_memory.hpp"

namespace embers {

struct StepTrial {
  std::vector<size_t> sizes;             // the work-items in a group, for each step
  std::array<double, 2> farthest_mouse;  // from 0
  bool has_probes = true;
};

// For a child process. It runs the start and some frames, also with the mouse in use and the
// sliders at their ends, and throws InputError if a kernel leaves its memory. Before each launch it
// tells its parent what is about to run, and how long that may take.
void try_steps(StepProgram& program, StepMemory& memory, const StepTrial& trial);

}  // namespace embers
