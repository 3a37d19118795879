#pragma once

#include "demo/status/history.hpp"
#include "demo/status/status.hpp"

namespace embers {

struct Rates {
  double fps = 0;                  // from the mean frame, so it agrees with a stopwatch
  double one_percent_low_fps = 0;  // from the mean of the slowest 1% of frames
  double particles_per_s = 0;      // these are of the main kernel's median time
  double kernel_gb_s = 0;
  double interactions_per_s = 0;
};

inline Rates rates_of(const Status& status, const Summary& summary) {
  const double kernel_ms = summary[status.main_kernel()].median;
  return {
      per_second(1, summary[Timing::frame].mean),
      per_second(1, summary[Timing::frame].slowest_percent_mean),
      per_second(static_cast<double>(status.resolved.particles * status.pace.steps), kernel_ms),
      per_second(static_cast<double>(status.kernels.front().bytes.value_or(0)), kernel_ms) / 1e9,
      per_second(static_cast<double>(status.pace.interactions),
                 summary[Timing::main_kernel].median)};
}

}  // namespace embers
