#include "demo/status/count_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace embers {
namespace {

// Six significant bits: round numbers, at most 3% apart.
uint64_t rounded(double count) {
  const auto whole = static_cast<uint64_t>(count);
  const uint64_t grain = std::max<uint64_t>(std::bit_floor(whole) / 32, 1);
  return whole / grain * grain;
}

}  // namespace

CountSearch::CountSearch(uint64_t start, uint64_t most, double target_ms)
    : most_(std::max(most, smallest)),
      target_ms_(target_ms),
      candidate_(std::clamp(start, smallest, most_)) {}

void CountSearch::record(double ms) {
  const uint64_t tried = candidate_.value();
  if (ms <= target_ms_) {
    fits_ = tried;
  } else {
    too_many_ = tried;
  }

  // Jumps are capped, so that no candidate is slow enough to freeze the window.
  const double jump = std::clamp(target_ms_ / ms, 0.125, 8.0);
  double next = 0;
  if (!too_many_) {
    next = static_cast<double>(tried) * std::max(jump, 1.25);
  } else if (fits_ == 0) {
    next = static_cast<double>(tried) * std::min(jump, 0.5);
  } else {
    next = std::sqrt(static_cast<double>(fits_) * static_cast<double>(*too_many_));
  }
  candidate_ = std::clamp(rounded(next), smallest, most_);
  if (*candidate_ <= fits_ || (too_many_ && candidate_ >= too_many_)) candidate_.reset();
}

}  // namespace embers
