#pragma once

#include "kernel/counting/patterns.hpp"
#include "kernel/sweep/study.hpp"

namespace embers {

struct Census {
  WarpShape warp;
  Counts counts;  // with no items if nothing could be counted

  Suspects suspects;
  std::vector<KernelError> errors;
  std::string obstacle;   // why not
  std::string unchecked;  // the place of an access that has no probe

  bool leaves_memory() const {
    return std::ranges::count(errors, "out-of-range", &KernelError::id) > 0;
  }
};

// Runs the launch with probes, for a few seconds at most. It must name its size. This does not use
// the study's monitor.
Census take_census(Study& study, const JobLaunch& launch, const KernelFacts& facts,
                   Causes causes = built_in_causes());

// By the makers' documents. A CPU has no warps, so its counts are those of a usual GPU.
WarpShape warp_of(const DeviceFacts& device, size_t preferred_multiple, size_t cache_line_bytes,
                  bool has_own_local_memory);

// The user's own counts, or else those of the census.
Work work_of(const Study& study, const Census& census, Range global, const KernelFacts& facts);

}  // namespace embers
