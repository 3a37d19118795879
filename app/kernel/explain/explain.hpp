// Why a kernel is slow: count with probes, then time each suspect's removal.
#pragma once

#include "kernel/explain/contest.hpp"
#include "kernel/explain/explanation.hpp"

namespace embers {

// Both measure `ceilings` if there are none, and fill in their result as they go. A kernel that has
// a name already keeps it.
void explain_job(const Device& device, const Job& job, std::optional<Ceilings>& ceilings,
                 Monitor& monitor, Explanation& explanation, Causes causes = built_in_causes());

// Changes that were found on another launch of the same kernel, on this one.
std::vector<Rematch> retry_changes(const Device& device, const Job& job, const Ceilings& ceilings,
                                   std::span<const TimedChange* const> changes, Monitor& monitor);

}  // namespace embers
