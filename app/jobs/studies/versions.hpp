#pragma once

#include "diagnose/version_race.hpp"
#include "jobs/studies/study.hpp"

namespace embers {

// Both sweeps must have a winner.
VersionRace race_versions(Study& study, size_t old_version, const KernelSweep& old_sweep,
                          const KernelSweep& new_sweep);

}  // namespace embers
