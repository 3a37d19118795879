// On NVIDIA's driver, a profiling queue adds 6 to 12 µs to each transfer, and to each launch that
// has an event. OpenCL 1.0's clSetCommandQueueProperty still works there, so profiling is on only
// for the commands that are timed.
#pragma once

#include "program/layer/state.hpp"

namespace embers::layer {

// Tried once for each device, on a queue of the layer's own.
bool can_switch_profiling(cl_command_queue like);

// That function is not safe beside another thread's call, so the switch stays as it is while anyone
// holds what this returns.
std::shared_lock<std::shared_mutex> switch_profiling(cl_command_queue handle, Queue& queue,
                                                     bool on);

}  // namespace embers::layer
