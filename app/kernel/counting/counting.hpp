#pragma once

#include "kernel/counting/patterns.hpp"
#include "kernel/sweep/study.hpp"

namespace embers {

struct Census {
  WarpShape warp;
  Counts counts;    // with no items if nothing could be counted
  Counts one_item;  // if those are partial: of one work-item, which ran alone
  Suspects suspects;
  std::vector<KernelError> errors;
  std::string obstacle;  // why not

  bool leaves_memory() const {
    return std::ranges::count(errors, "out-of-range", &KernelError::id) > 0;
  }
};

// Runs a few work-groups from all over the range in the simulator, for a couple of seconds at most.
// The launch must name its size. It does not use the study's monitor.
Census take_census(Study& study, const JobLaunch& launch, const KernelFacts& facts,
                   Causes causes = built_in_causes());

// The user's own counts, or else those of the census.
Work work_of(const Study& study, const Census& census, Range global, const KernelFacts& facts);

}  // namespace embers
