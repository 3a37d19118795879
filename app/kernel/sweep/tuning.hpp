#pragma once

#include "kernel/sweep/study.hpp"

namespace embers {

// Searches the values of --tune, and the local sizes where the job names none. `sweep` grows as it
// goes.
void tune(Study& study, KernelSweep& sweep);

// Of the first combination that builds and fits its range. Throws the first one's InputError.
KernelFacts describe_any(Study& study, const Job::List& outputs);

}  // namespace embers
