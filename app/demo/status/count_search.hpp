#pragma once

#include <cstdint>
#include <optional>

namespace embers {

// Finds the largest particle count whose frame fits a time, one measured count after another.
class CountSearch {
 public:
  static constexpr uint64_t smallest = 1024;

  CountSearch(uint64_t start, uint64_t most, double target_ms);

  // The count to measure next; empty once the answer is known to within 3%.
  std::optional<uint64_t> candidate() const { return candidate_; }

  // The candidate's time; infinity if it could not run.
  void record(double ms);

  // 0 if not even the smallest count fits.
  uint64_t best() const { return fits_; }

 private:
  uint64_t most_;
  double target_ms_;
  uint64_t fits_ = 0;
  std::optional<uint64_t> too_many_;
  std::optional<uint64_t> candidate_;
};

}  // namespace embers
