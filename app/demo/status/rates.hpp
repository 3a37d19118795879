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
  std::string_view noun;  // of `particles_per_s`
};

inline Rates rates_of(const Status& status, const Summary& summary) {
  const double kernel_ms = summary[status.main_kernel()].median;
  // A job's kernel need not have a work-item for each point that is drawn.
  const uint64_t work_items = status.kernels.front().work_items;
  return {
      per_second(1, summary[Timing::frame].mean),
      per_second(1, summary[Timing::frame].slowest_percent_mean),
      per_second(static_cast<double>(
                     work_items > 0 ? work_items : status.resolved.particles * status.pace.steps),
                 kernel_ms),
      per_second(static_cast<double>(status.kernels.front().bytes.value_or(0)), kernel_ms) / 1e9,
      per_second(static_cast<double>(status.pace.interactions),
                 summary[Timing::main_kernel].median),
      work_items > 0 ? "work-items" : status.noun};
}

}  // namespace embers
