#pragma once

#include <algorithm>

#include "compute/context.hpp"

namespace embers {

// The best that the device does, from medians of verified kernels.
struct Ceilings {
  double copy_gb_s = 0;  // bytes read plus bytes written
  double read_gb_s = 0;
  double gflops = 0;
  double launch_us = 0;  // from enqueueing an empty kernel to its start

  double bandwidth_gb_s() const { return std::max(copy_gb_s, read_gb_s); }
};

Ceilings measure_ceilings(const ClContext& context);

}  // namespace embers
