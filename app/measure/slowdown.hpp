// Why one local size is slower than another.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "measure/resources.hpp"
#include "measure/stats.hpp"

namespace embers {

enum class Handicap { idle_lanes, group_launches, occupancy, last_round };
constexpr auto names_of(Handicap /*kind*/) {
  return name_list("idle-lanes", "group-launches", "occupancy", "last-round");
}
constexpr std::string_view title_of(Handicap handicap) {
  return name_list("idle lanes", "too many groups to launch", "too few warps",
                   "a part-empty last round")
      .at(static_cast<size_t>(handicap));
}

struct Slowdown {
  Handicap handicap = Handicap::idle_lanes;
  std::string text;  // a sentence with the figures that show it
  bool also_lacks_warps = false;
};

struct SizedRun {
  Resources resources;
  Stats ms;
  Stats empty;  // the same launch of a kernel that does nothing
};

// Less is not worth a reason.
inline bool is_slow_size(const Stats& ms, const Stats& best) {
  return clearly_slower(ms, best, 1.1);
}

// Empty if `slow` is not slow, or none of the handicaps accounts for it. The times of `others`, at
// further sizes, can rule one out.
std::optional<Slowdown> why_slower(const SizedRun& slow, const SizedRun& best,
                                   std::span<const SizedRun> others = {});

// With its figure, to follow "The limit is".
std::string limit_name(const Resources& resources, Occupancy::Limit limit);

}  // namespace embers
