// Values that do not fit the registers, and so live in memory. The driver says how many.
#pragma once

#include "kernel/explain/trials.hpp"

namespace embers {

// Adds a pattern if the kernel spills, and a finding if that was measured to cost.
void measure_spills(Trials& trials, const Resources& resources, Explanation& explanation);

// A change that was found on another launch of the kernel, on this one.
Retrial retry_spills(Trials& trials, const TimedChange& change);

}  // namespace embers
