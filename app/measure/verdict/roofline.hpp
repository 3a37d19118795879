#pragma once

#include "measure/work.hpp"

namespace embers {

struct RooflinePoint {
  double gb_s = 0;
  double share_of_bandwidth = 0;
  bool fits_cache = false;
  // These are 0 for a kernel with no arithmetic counted.
  double flops_per_byte = 0;
  double gflops = 0;
  double share_of_gflops = 0;
  double share_issued = 0;
  // A share stops at 1. Past that, the compiler or a cache has saved some of what was counted.
  bool passes_ceiling = false;
};

// Empty without a byte count, a time, or a clock to trust.
inline std::optional<RooflinePoint> roofline_point(const Work& work, double ms,
                                                   const Ceilings& ceilings) {
  if (work.bytes.value_or(0) == 0 || ms <= 0 || !ceilings.clock_agrees()) return std::nullopt;
  const double gb_s = static_cast<double>(*work.bytes) / ms / 1e6;
  const double gflops = static_cast<double>(work.flops.value_or(0)) / ms / 1e6;
  const double of_bandwidth = gb_s / ceilings.bandwidth_gb_s(work.data_bytes);
  const double of_gflops = gflops / ceilings.gflops;
  const double issued =
      static_cast<double>(work.issued_flops.value_or(0)) / ms / 1e6 / ceilings.gflops;
  return RooflinePoint{gb_s,
                       std::min(of_bandwidth, 1.0),
                       work.data_bytes <= ceilings.cache_bytes,
                       gflops / gb_s,
                       gflops,
                       std::min(of_gflops, 1.0),
                       std::min(issued, 1.0),
                       std::max(of_bandwidth, of_gflops) > 1.1};
}

}  // namespace embers
