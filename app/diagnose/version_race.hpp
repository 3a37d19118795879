#pragma once

#include "diagnose/comparison.hpp"
#include "measure/sweep.hpp"

namespace embers {

// Two versions of a kernel, each at its best local size, from one race on the same inputs.
struct VersionRace {
  std::string old_file;
  KernelSweep old_sweep;
  Candidate old_best;
  Candidate new_best;
  Change change = Change::same;
  std::optional<bool> same_output;  // empty if the old version's own output varies
  std::string difference;

  double speedup() const { return old_best.result.ms.median / new_best.result.ms.median; }
};

}  // namespace embers
