#pragma once

#include <functional>
#include <string>

#include "measure/stats.hpp"

namespace embers {

// One thing to time.
struct Case {
  std::string name;
  std::function<double()> run;   // does the work once and returns its time in ms
  std::function<bool()> verify;  // whether the last run's result is right; may be empty
};

struct Budget {
  double warm_up_ms = 100;
  double sampling_ms = 500;
  size_t min_samples = 5;
  size_t max_samples = 1000;
};

// Verifies, warms up, samples and summarises. A wrong result gets no timing: it throws Error.
Stats measure(const Case& subject, const Budget& budget = {});

}  // namespace embers
