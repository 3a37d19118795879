#include "measure/slowdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace embers {
namespace {

double ratio_of(uint64_t one, uint64_t other) {
  return static_cast<double>(one) / static_cast<double>(std::max<uint64_t>(other, 1));
}

uint64_t groups_on_busiest_unit(const Resources& launch) {
  return divide_up(launch.groups, launch.compute_units);
}

// A launch of few groups may not use all the room that there is.
uint64_t running_warps(const Resources& launch) {
  const std::optional<Occupancy> room = launch.occupancy();
  if (!room) return 1;
  return std::min<uint64_t>(room->groups, groups_on_busiest_unit(launch)) * room->warps_each;
}

// If this were all that mattered, the time would be in proportion to it.
double burden(Handicap handicap, const Resources& launch) {
  if (handicap == Handicap::idle_lanes)
    return ratio_of(launch.group_items + launch.idle_lanes(), launch.group_items);
  if (handicap == Handicap::occupancy) return ratio_of(1, running_warps(launch));
  return ratio_of(groups_on_busiest_unit(launch) * launch.compute_units, launch.groups);
}

// A GPU starts groups while others run, so that costs nothing until it takes about as long as the
// work. A CPU's cores do both, and the two times add up.
bool launches_explain(const SizedRun& slow, const SizedRun& best) {
  const double empty_ms = slow.empty.median;
  return empty_ms < 1.5 * slow.ms.median &&
         (slow.resources.on_cpu || empty_ms > 0.6 * slow.ms.median) &&
         slow.resources.groups > best.resources.groups &&
         empty_ms - best.empty.median > 0.5 * (slow.ms.median - best.ms.median);
}

bool is_ruled_out(Handicap handicap, const SizedRun& slow, const SizedRun& best,
                  std::span<const SizedRun> others) {
  const Resources& own = slow.resources;
  return std::ranges::any_of(others, [&](const SizedRun& other) {
    const bool is_as_slow_with_full_warps =
        handicap == Handicap::idle_lanes &&
        other.resources.group_items == own.group_items + own.idle_lanes() &&
        !is_slow_size(slow.ms, other.ms);
    const bool is_fast_despite_it =
        burden(handicap, other.resources) >= burden(handicap, own) &&
        !is_slow_size(other.ms, best.ms) &&
        2 * (other.ms.median - best.ms.median) < slow.ms.median - best.ms.median;
    return is_as_slow_with_full_warps || is_fast_despite_it;
  });
}

std::string sentence_for(Handicap handicap, const SizedRun& slow, const SizedRun& best) {
  const Resources& own = slow.resources;
  switch (handicap) {
    case Handicap::idle_lanes:
      return fmt::format("Work-items run in sets of {}, and a group of {} leaves {} of them idle.",
                         own.lanes, own.group_items, own.idle_lanes());
    case Handicap::group_launches:
      return fmt::format("Starting its {} groups takes {} with nothing in them.",
                         format_whole(own.groups), format_duration(slow.empty.median));
    case Handicap::occupancy:
      return fmt::format(
          "A compute unit has {} warps to run while others wait, against {} at size {}. The limit "
          "is {}.",
          running_warps(own), running_warps(best.resources), best.resources.group_items,
          running_warps(own) < own.occupancy().value_or(Occupancy()).warps()
              ? "the number of groups in the launch"
              : limit_name(own, own.occupancy().value_or(Occupancy()).limited_by));
    case Handicap::last_round:
      break;
  }
  return fmt::format(
      "The launch has {} for {} compute units, so its last round leaves {} of those idle.",
      counted(own.groups, "group"), own.compute_units,
      groups_on_busiest_unit(own) * own.compute_units - own.groups);
}

}  // namespace

std::string limit_name(const Resources& resources, Occupancy::Limit limit) {
  switch (limit) {
    case Occupancy::Limit::registers:
      return fmt::format("registers: {} for each work-item", resources.registers.value_or(0));
    case Occupancy::Limit::local_memory:
      return fmt::format("local memory: {} for each group", format_bytes(resources.local_bytes));
    case Occupancy::Limit::groups:
      return fmt::format("the cap of {} groups", resources.unit.value_or(UnitLimits()).groups);
    case Occupancy::Limit::warps:
      break;
  }
  return fmt::format("the cap of {} warps, which one more group would pass",
                     resources.unit.value_or(UnitLimits()).warps);
}

std::optional<Slowdown> why_slower(const SizedRun& slow, const SizedRun& best,
                                   std::span<const SizedRun> others) {
  if (!is_slow_size(slow.ms, best.ms) || slow.resources.groups == 0 || best.resources.groups == 0)
    return std::nullopt;
  const auto blame = [&](Handicap handicap) {
    return Slowdown{handicap, sentence_for(handicap, slow, best)};
  };
  if (launches_explain(slow, best)) return blame(Handicap::group_launches);

  const auto excess = [&](Handicap handicap) {
    const double factor = burden(handicap, slow.resources) / burden(handicap, best.resources);
    return factor < 1.1 || is_ruled_out(handicap, slow, best, others) ? 1 : factor;
  };
  const double lanes = excess(Handicap::idle_lanes);
  const double warps = excess(Handicap::occupancy);
  const double rounds = excess(Handicap::last_round);
  // Together they must account for half of the slowdown, or something else is at work.
  if (lanes * warps * rounds < std::sqrt(slow.ms.median / best.ms.median)) return std::nullopt;
  // Part of a warp is always wasted, while few warps cost only a kernel that waits.
  if (lanes > 1 && (lanes >= 2 || lanes >= std::max(warps, rounds))) {
    Slowdown found = blame(Handicap::idle_lanes);
    found.also_lacks_warps = warps > 1 && slow.ms.median > 1.5 * lanes * best.ms.median;
    if (found.also_lacks_warps) found.text += " It has too few warps as well.";
    return found;
  }
  return blame(warps > rounds ? Handicap::occupancy : Handicap::last_round);
}

}  // namespace embers
