// Whether something else had the device while its arithmetic ceiling was measured.
#pragma once

#include "measure/device_facts.hpp"
#include "measure/stats.hpp"

namespace embers {

struct ArithmeticRun {
  Stats ms;
  double gflops = 0;
  double record_gflops = 0;  // of earlier runs; 0 if there were none
  double cores = 0;          // that this process had
};

// The sign of it, in words; empty if there is none.
std::string doubt_about(const DeviceFacts& device, const ArithmeticRun& run);

// A neighbour on a shared core or GPU can halve the rate evenly, and only an earlier run shows
// that.
double best_gflops_seen(const DeviceFacts& device);
void remember_gflops(const DeviceFacts& device, double gflops);

}  // namespace embers
