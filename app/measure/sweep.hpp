// Timing one kernel at many local sizes, whoever launches it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/range.hpp"
#include "measure/runner.hpp"
#include "measure/slowdown.hpp"

namespace embers {

// A work-group's shape. With no `x` the driver chooses; the dimensions that it lacks are 0.
struct LocalSize {
  size_t x = driver_local_size;
  size_t y = 0;
  size_t z = 0;

  bool by_driver() const { return x == driver_local_size; }
  Range range() const { return {x, y, z}; }
  size_t total() const { return range().total(); }
  std::string name() const { return y == 0 ? local_size_name(x) : range().name(); }
  bool operator==(const LocalSize&) const = default;
};

using Defines = std::vector<std::pair<std::string, std::string>>;

struct Candidate {
  LocalSize size;
  Result result;
  bool ties = false;        // the samples cannot tell it from the winner
  Defines defines;          // of the parameters that are being tuned
  bool is_doubted = false;  // its output was not compared, for its result's reason
  std::optional<Resources> resources;
  Stats empty;  // the same launch of a kernel that does nothing
  std::optional<Slowdown> slowed_by;

  std::string name() const;
};

struct KernelSweep {
  std::string kernel;
  size_t preferred_multiple = 1;
  std::vector<Candidate> candidates;  // the driver's choice, then by size
  size_t untried = 0;                 // that a search passed over, and that are not listed
  std::optional<size_t> winner;       // an index; never the driver's choice, which names no size
  std::string check;             // how the winner's output was found the same, if it is a job's
  uint64_t model_particles = 0;  // if it ran on fewer than the scene has

  bool is_tuned() const { return !candidates.empty() && !candidates.front().defines.empty(); }
  const Candidate* best() const { return winner ? &candidates.at(*winner) : nullptr; }
  const Candidate* fastest() const;  // that names a size, doubted or not
  const Candidate* lead() const { return winner ? best() : fastest(); }
  const Candidate* find(LocalSize size) const;  // timed, and with the winner's tuned values
  std::vector<const Candidate*> failures() const;

  // Picks the winner and its ties from the candidates' results.
  void rank();
  void withhold_winner();

  // Of every candidate that has a time.
  void doubt_all(const std::string& reason);
};

// Throws Error, with the reason, if it has none, unless that is for doubt alone.
void require_winner(const KernelSweep& sweep);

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

  std::vector<LocalSize> sizes;  // for a job, in place of the usual ones

  Budget budget(double usual_seconds) const;
};

using ShowSweep = std::function<void(const KernelSweep&)>;

KernelSweep run_sweep(SweepPlan plan, Monitor& monitor, const ShowSweep& show = {});

struct EmptiedLaunch {
  std::optional<Resources> resources;  // of the real kernel
  Case empty;
};
// Times an empty kernel at each size that has a time, and says why the slow ones are slow.
void explain_sizes(KernelSweep& sweep, const std::function<EmptiedLaunch(LocalSize)>& emptied,
                   Monitor& monitor);

// The slow sizes that share a reason, or have none.
struct SlowSizes {
  std::optional<Handicap> handicap;
  std::string heading;  // "1 to 16: idle lanes"
  std::string text;     // about one of them
};
// Once they have been explained. Neighbours go together, and `example` speaks for its own.
std::vector<SlowSizes> slow_sizes(const KernelSweep& sweep, LocalSize example = {});

// For a padded launch: powers of two, and the multiples of the preferred size halfway between them.
std::vector<LocalSize> padded_sizes(size_t limit, size_t preferred_multiple, bool exhaustive);

// For a launch that cannot be padded.
std::vector<LocalSize> dividing_sizes(Range range, size_t limit, size_t preferred_multiple,
                                      bool exhaustive);

LocalSize nearest_size(const std::vector<LocalSize>& sizes, Range wanted);

// Of `sizes`, the few that are nearest to the usual choices, the most usual first.
std::vector<LocalSize> usual_sizes(const std::vector<LocalSize>& sizes, bool more = false);

}  // namespace embers
