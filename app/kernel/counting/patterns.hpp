// The rules that turn counts into suspects.
#pragma once

#include <map>

#include "kernel/explain/explanation.hpp"

namespace embers {

struct Suspects {
  std::vector<Pattern> patterns;
  std::map<Place, double> line_shares;
};

struct Cause;
using Causes = std::span<const Cause* const>;
Causes built_in_causes();  // in the order in which they are timed

Suspects find_patterns(const Counts& counts, WarpShape warp, Causes causes = built_in_causes());

Work counted_work(const Counts& counts, WarpShape warp);

// Whether nearly all neighbours are one distance apart. Indices that wrap round every few lanes are
// not.
inline bool is_strided(const Site& site) {
  return site.stride_share > 0.85 && site.stride != 0 &&
         static_cast<uint64_t>(std::abs(site.stride)) <= site.array_bytes / 15;
}

}  // namespace embers
