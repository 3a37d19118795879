#pragma once

#include "measure/sweep.hpp"
#include "measure/verdict/equality.hpp"

namespace embers {

// Two versions of a kernel, each at its best local size, from one race on the same inputs.
struct VersionRace {
  std::string old_file;
  KernelSweep old_sweep;
  Candidate old_best;
  Candidate new_best;
  Candidate old_launch;  // at the local size that the user gave, or else at the driver's
  Change change = Change::same;
  bool differs_from_launch = false;  // in time, beyond the noise
  Equality output;

  bool was_run() const { return old_best.result.timed(); }
  double speedup_over_launch() const {
    return old_launch.result.ms.median / new_best.result.ms.median;
  }
  double speedup() const { return old_best.result.ms.median / new_best.result.ms.median; }
};

}  // namespace embers
