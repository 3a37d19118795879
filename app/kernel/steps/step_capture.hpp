#pragma once

#include "kernel/steps/step_memory.hpp"

namespace embers {

// Runs one frame, and gives each of the `wanted` steps as a job of one launch, with the data that
// it met there. `sizes` has the work-items in a group for each step, and the data goes to `folder`.
std::map<size_t, Job> capture_steps(const ClContext& context, const StepProgram& program,
                                    StepMemory& memory, const Feeds& feeds,
                                    std::span<const size_t> sizes, const std::set<size_t>& wanted,
                                    const std::filesystem::path& folder);

}  // namespace embers
