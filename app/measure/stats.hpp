#pragma once

#include <cstddef>
#include <vector>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {

// All zero when there are no samples. Percentiles are by nearest rank.
struct Stats {
  size_t count = 0;
  double median = 0;
  double mean = 0;
  double min = 0;
  double max = 0;
  double p95 = 0;
  double p99 = 0;
  double slowest_percent_mean = 0;  // of the slowest hundredth, rounded up to whole samples
  double p25 = 0;
  double p75 = 0;
  double median_low = 0;  // the median's 95% confidence interval, if samples are independent
  double median_high = 0;
};

// By more than `factor`, and by more than the noise.
inline bool clearly_slower(const Stats& slow, const Stats& fast, double factor) {
  return slow.median > factor * fast.median && slow.median_low > fast.median_high;
}

Stats summarise(std::vector<double> samples);
// As if each sample were `factor` times as long.
Stats scaled(Stats ms, double factor);

// An amount in `ms` milliseconds as a rate; 0 when no time was measured.
inline double per_second(double amount, double ms) { return ms > 0 ? amount * 1000 / ms : 0; }

enum class Change { same, unclear, faster, slower };
constexpr auto names_of(Change /*kind*/) {
  return name_list("same", "unclear", "faster", "slower");
}

}  // namespace embers
