// Two reports, timing by timing. Frames within a run agree far better than two runs do, so a
// difference counts only past a margin for the kind of machine.
#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/files/json.hpp"
#include "measure/stats.hpp"

namespace embers {

struct ComparedTiming {
  std::string name;
  bool gates = false;  // the frame or a kernel, which --fail-if-slower looks at
  double before_ms = 0;
  double after_ms = 0;
  Change change = Change::unclear;

  double percent() const { return before_ms > 0 ? 100 * (after_ms / before_ms - 1) : 0; }
};

struct Comparison {
  std::vector<ComparedTiming> timings;
  std::vector<Warning> warnings;
  bool too_brief = false;  // some timing has too few samples to judge
  bool noisy = false;      // the wide margins of a CPU were used
};

// Throws InputError if the reports have no timing in common.
Comparison compare_reports(const Json& before, const Json& after);

}  // namespace embers
