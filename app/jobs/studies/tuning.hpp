#pragma once

#include "jobs/studies/study.hpp"

namespace embers {

// Searches the values of --tune, and the local sizes where the job names none. `sweep` grows as it
// goes.
void tune(Study& study, KernelSweep& sweep);

// Throws InputError for a macro of --tune whose value cannot change the kernel or its launch.
void require_live_macros(Study& study, std::string_view entry);

// Of the first combination that builds and fits its range. Throws the first one's InputError.
KernelFacts describe_any(Study& study, const Job::List& outputs);

}  // namespace embers
