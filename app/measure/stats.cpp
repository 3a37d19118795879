#include "measure/stats.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace embers {

Stats summarise(std::vector<double> samples) {
  if (samples.empty()) return {};
  if (!std::ranges::is_sorted(samples)) std::ranges::sort(samples);  // most timings are all zeros
  const size_t count = samples.size();
  const auto percentile = [&](size_t percent) {
    return samples[divide_up(count * percent, 100) - 1];
  };
  const auto mean = [](std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  // The ranks within two standard deviations of the middle, whatever the distribution.
  const auto total = static_cast<double>(count);
  const auto outside = static_cast<size_t>(std::max(total / 2 - std::sqrt(total), 0.0));
  return {.count = count,
          .median = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
          .mean = mean(samples),
          .min = samples.front(),
          .max = samples.back(),
          .p95 = percentile(95),
          .p99 = percentile(99),
          .slowest_percent_mean = mean(std::span(samples).last(divide_up(count, 100))),
          .p25 = percentile(25),
          .p75 = percentile(75),
          .median_low = samples[outside],
          .median_high = samples[count - 1 - outside]};
}

Stats scaled(Stats ms, double factor) {
  for (double* figure :
       {&ms.median, &ms.mean, &ms.min, &ms.max, &ms.p95, &ms.p99, &ms.slowest_percent_mean, &ms.p25,
        &ms.p75, &ms.median_low, &ms.median_high})
    *figure *= factor;
  return ms;
}

}  // namespace embers
