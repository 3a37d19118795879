#pragma once

#include "kernel/sweep/study.hpp"
#include "kernel/sweep/version_race.hpp"

namespace embers {

// Both sweeps must have a fastest candidate. `old_launch` is the reference of the old version's,
// and the study still has that of the new one's.
void race_versions(Study& study, const JobLaunch& old_launch, const KernelSweep& new_sweep,
                   VersionRace& found);

}  // namespace embers
