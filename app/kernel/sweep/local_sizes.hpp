// The local sizes that a job can be launched with.
#pragma once

#include "kernel/job/job.hpp"
#include "kernel/worker/messages.hpp"

namespace embers {

// The one that the kernel requires, or else the one that the job names. Throws InputError if it
// does not fit the range.
std::optional<LocalSize> own_size(const Job& job, const Defines& tuning, const KernelFacts& facts);

// Those to sweep, with the job's own among them.
std::vector<LocalSize> sizes_to_sweep(const Job& job, const Defines& tuning,
                                      const KernelFacts& facts, const DeviceFacts& device,
                                      bool exhaustive);

// `size`, or for the driver's choice, which OpenCL does not reveal, one that a GPU might choose.
LocalSize simulated_size(const Job& job, LocalSize size, const KernelFacts& facts,
                         const DeviceFacts& device, const Defines& tuning = {});

}  // namespace embers
