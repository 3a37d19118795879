// From gains on one launch to what they would save in the whole run.
#pragma once

#include "kernel/explain/explain.hpp"
#include "program/records/profile.hpp"

namespace embers {

using Changes = std::vector<const TimedChange*>;
Changes changes_of(Explanation& explanation);

// How those did on another launch, which stands for this share of the kernel's time.
struct OtherLaunch {
  double share = 0;
  std::vector<Rematch> rematches;
};

// The explained launch stands for the rest. A change that is wrong on another launch, or that gains
// nothing over the run, is taken out.
void weigh_gains(Explanation& explanation, const ProfiledKernel& kernel,
                 std::span<const OtherLaunch> others);

}  // namespace embers
