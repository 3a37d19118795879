#pragma once

#include "kernel/sweep/study.hpp"

namespace embers {

// Checks and times one version of the job's kernel at each local size. `sweep` grows as it goes, so
// that it has something to show if this is cancelled.
void sweep_sizes(Study& study, size_t version, const KernelFacts& facts, KernelSweep& sweep);

}  // namespace embers
