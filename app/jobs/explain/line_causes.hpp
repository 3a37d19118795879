#pragma once

#include "jobs/explain/trials.hpp"

namespace embers {

// Takes each cause of `patterns` away in turn, and notes its gain there. Those that gain clearly
// are added to `findings`.
void measure_patterns(Trials& trials, const SourceText& text, std::vector<Pattern>& patterns,
                      std::vector<Finding>& findings);

}  // namespace embers
