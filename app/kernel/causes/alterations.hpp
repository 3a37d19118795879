// A kernel's source with one cause taken away. kernels/alterations.cl has the macros that it uses.
#pragma once

#include <span>

#include "kernel/source/source_text.hpp"

namespace embers {

struct Alteration {
  std::string source;
  std::string experiment;  // to follow "Measured"
  std::string options;
  Defines switches;          // for kernels/alterations.cl
  bool may_be_safe = false;  // its output is worth checking
  std::string
      remedy;  // in place of the pattern's; such a way is also for when the first gains nothing
};

// Ways to take the cause from these sites, the best first. A later one is for when an earlier one
// does not build or run. `dimensions` are the range's.
std::vector<Alteration> alterations_of(const SourceText& text, Cause cause,
                                       std::span<const Site> sites, size_t dimensions);

// With EMBERS_GUARD at the start of the kernel; empty if that cannot be found.
std::string with_guard(const SourceText& text, std::string_view entry);

// With dimensions 0 and 1 swapped. Its `experiment` says all that the user must change for that.
Alteration with_swap(const SourceText& text, std::string_view entry);

// With no counts: the atomics, doubles and costly functions that can be seen in the source.
std::vector<Pattern> patterns_in_source(const SourceText& text, std::string_view entry);

}  // namespace embers
