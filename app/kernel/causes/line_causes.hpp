#pragma once

#include "kernel/explain/trials.hpp"

namespace embers {

// Takes each cause of `patterns` away in turn, and notes its gain there. Those that gain clearly
// are added to `findings`.
void measure_patterns(Trials& trials, const SourceText& text, std::vector<Pattern>& patterns,
                      std::vector<Finding>& findings);

// A change that was found on another launch of the kernel, on this one.
Retrial retry_lines(Trials& trials, const SourceText& text, std::vector<Pattern> patterns,
                    Cause cause, const TimedChange& change);

}  // namespace embers
