// Where a kernel's time goes, by the length and the range of its launches, and which few launches
// stand for it best. The layer and Embers both choose among captures by this.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace embers::layer {

// Sizes are kept on a scale of so many steps for each factor of e.
constexpr double steps_per_e = 8;
inline int step_of(double size) {
  return static_cast<int>(std::lround(steps_per_e * std::log(size + 1)));
}

struct Specimen {
  double ns = 0;
  bool is_first = false;  // of the kernel's launches of about this size
  uint64_t shape = 0;     // a hash of its code and its range
  uint8_t items_step = 0;
};

class LaunchTimes {
 public:
  void add(double ns, uint8_t items_step, double launches = 1) {
    if (ns < 1) return;
    ns_[{step_of(ns), items_step}] += ns * launches;
    total_ns_ += ns * launches;
  }

  // Of the time, that goes on the launches which are nearest to each.
  std::vector<double> shares(std::span<const Specimen> specimens) const {
    std::vector<double> found(specimens.size());
    for (const auto& [bin, ns] : ns_)
      found.at(nearest(specimens, bin, SIZE_MAX).second) += ns / total_ns_;
    return found;
  }

  // The one that can be spared best, if it adds little or there are more than `most`. They come
  // oldest first. While the program runs, launches like the newest are yet to come, and one that
  // adds little now may be needed later unless the next is just like it.
  std::optional<size_t> spare(std::span<const Specimen> specimens, size_t most,
                              bool is_running) const {
    const bool is_full = specimens.size() > most;
    const double whole = misfit(specimens, SIZE_MAX);
    std::optional<size_t> best;
    double least = HUGE_VAL;
    for (size_t i = 0; specimens.size() > 1 && i + (is_running ? 1 : 0) < specimens.size(); ++i) {
      const Specimen& own = specimens[i];
      const bool has_twin = i + 1 < specimens.size() && specimens[i + 1].shape == own.shape &&
                            std::abs(step_of(specimens[i + 1].ns) - step_of(own.ns)) <= 2;
      const double loss = misfit(specimens, i) - whole - (has_twin ? 2 * little : 0);
      if (loss < least && (is_full || (loss < little && (has_twin || !is_running))))
        std::tie(least, best) = std::pair(loss, i);
    }
    return best;
  }

 private:
  static constexpr double little = 0.08;  // of the mean distance, in factors of e
  using Bin = std::pair<int, int>;        // the steps of a time and of a count of work-items

  // A first launch often sees data that is all zeros, and cold memory or a busy device can make its
  // time look typical all the same. So against a repeat of itself, it needs a wide lead.
  static std::pair<double, size_t> nearest(std::span<const Specimen> specimens, Bin bin,
                                           size_t left_out) {
    std::pair<double, size_t> best(HUGE_VAL, 0);
    for (size_t i = 0; i < specimens.size(); ++i) {
      const Specimen& own = specimens[i];
      const bool is_repeated = own.is_first && std::ranges::count(specimens.subspan(i + 1),
                                                                  own.shape, &Specimen::shape) > 0;
      const double distance =
          std::max(std::abs(step_of(own.ns) - bin.first), std::abs(own.items_step - bin.second)) /
              steps_per_e +
          (is_repeated ? std::log(4.0) : 0);
      if (i != left_out) best = std::min(best, std::pair(distance, i));
    }
    return best;
  }

  double misfit(std::span<const Specimen> specimens, size_t left_out) const {
    double sum = 0;
    for (const auto& [bin, ns] : ns_)
      sum += ns / total_ns_ * nearest(specimens, bin, left_out).first;
    return sum;
  }

  std::map<Bin, double> ns_;
  double total_ns_ = 0;
};

}  // namespace embers::layer
