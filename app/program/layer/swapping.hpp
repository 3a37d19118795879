// Runs a fixed kernel in place of the program's, in each launch for which its assumptions hold.
#pragma once

#include "program/layer/capture.hpp"
#include "program/layer/swap.hpp"

namespace embers::layer {

struct Twin {
  const Swap* swap = nullptr;
  cl_kernel kernel = nullptr;
  std::mutex in_use;  // from its first argument to its launch
};

// The fixed form of a kernel that has just been made; null if it has none. It is built now, and not
// at a launch that the program may be timing.
std::shared_ptr<Twin> twin_of(const std::string& name, cl_program handle, const Program& program);

// Those of contexts that the program no longer holds.
void release_twins();

// Empty if the twin may not take this launch.
std::optional<LaunchPlan::Sizes> twin_sizes(const Kernel& kernel, const Shape& shape);

cl_int enqueue_twin(cl_command_queue queue, const Kernel& kernel, const Shape& shape,
                    const LaunchPlan::Sizes& sizes, cl_uint wait_count, const cl_event* waits,
                    cl_event* event);

}  // namespace embers::layer
