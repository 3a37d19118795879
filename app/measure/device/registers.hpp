// Registers and spills, which OpenCL has no query for. Each maker's driver tells in its own way.
#pragma once

#include "measure/device/context.hpp"

namespace embers {

// On NVIDIA this assembles the kernel again, which takes some tens of milliseconds.
RegisterUse register_use(const ClContext& context, const cl::Kernel& kernel);

// Of a launch in `groups` groups of `group_items`. `local_bytes` includes its __local arguments.
Resources resources_on(const DeviceFacts& device, RegisterUse use, uint64_t local_bytes,
                       size_t lanes, size_t group_items, uint64_t groups);

}  // namespace embers
