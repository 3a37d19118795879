// Timing one kernel at many local sizes, whoever launches it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/range.hpp"
#include "measure/runner.hpp"

namespace embers {

// A work-group's shape. With no `x` the driver chooses; with no `y` it has one dimension.
struct LocalSize {
  size_t x = driver_local_size;
  size_t y = 0;

  bool by_driver() const { return x == driver_local_size; }
  size_t total() const { return x * std::max<size_t>(y, 1); }
  std::string name() const { return y == 0 ? local_size_name(x) : fmt::format("{}x{}", x, y); }
  bool operator==(const LocalSize&) const = default;
};

struct Candidate {
  LocalSize size;
  Result result;
  bool ties = false;  // the samples cannot tell it from the winner
};

struct KernelSweep {
  std::string kernel;
  size_t preferred_multiple = 1;
  std::vector<Candidate> candidates;  // the driver's choice, then by size
  std::optional<size_t> winner;       // an index; never the driver's choice, which names no size

  const Candidate* best() const { return winner ? &candidates.at(*winner) : nullptr; }
  const Candidate* find(LocalSize size) const;

  // Picks the winner and its ties from the candidates' results.
  void rank();
};

struct SweepPlan {
  std::string kernel;
  size_t preferred_multiple = 1;
  std::vector<LocalSize> sizes;
  std::function<Case(LocalSize)> case_for;
  Budget budget;
};

struct SweepEffort {
  std::optional<double> seconds;  // of sampling, for each kernel
  bool exhaustive = false;        // every multiple of the preferred size, and no early stop

  Budget budget(double usual_seconds) const;
};

using ShowSweep = std::function<void(const KernelSweep&)>;

KernelSweep run_sweep(SweepPlan plan, Monitor& monitor, const ShowSweep& show = {});

// For a padded launch: powers of two, and the multiples of the preferred size halfway between them.
std::vector<LocalSize> padded_sizes(size_t limit, size_t preferred_multiple, bool exhaustive);

// For a launch that cannot be padded.
std::vector<LocalSize> dividing_sizes(Range range, size_t limit, size_t preferred_multiple,
                                      bool exhaustive);

}  // namespace embers
