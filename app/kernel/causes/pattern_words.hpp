#pragma once

#include "kernel/counting/patterns.hpp"

namespace embers {

// Gives a pattern its text and its remedy, with the figures and names of its leading site.
void put_in_words(Pattern& pattern, const Site& leader, const Counts& counts, WarpShape warp);

// For the causes that can be told from the source alone: atomics, doubles and costly arithmetic.
std::string remedy_for(Cause cause, const Site& site);

}  // namespace embers
