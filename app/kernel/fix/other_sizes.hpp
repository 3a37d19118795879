// The same problem at smaller and more awkward sizes, on fresh data, to check a fix on.
#pragma once

#include "kernel/fix/drafts.hpp"

namespace embers {

struct Resized {
  Job job;
  SymbolValues values;
  std::string name;  // such as "n = 37"
};

// The largest size becomes about `target`. With `keeps_equal`, sizes that were equal stay so. Empty
// if the plan would not hold there. The kernel may rely on more, so the job may be a wrong one.
std::optional<Resized> resized(const Job& job, const KernelFacts& facts, const Nest& original,
                               const LaunchPlan& plan, int64_t target, bool keeps_equal);

}  // namespace embers
