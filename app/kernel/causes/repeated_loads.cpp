// A work-group's work-items each fetch the same data.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

Edits keep_loads(const Contest& contest, Sites sites) {
  return edit_accesses(contest, sites, [&](const Site& site, uint64_t, size_t slot) {
    const Node& element = (*contest.source)[site.node];
    return element.is_lvalue && element.type->is_number() && !is_written(element)
               ? fmt::format("EMBERS_KEPT({}, ", slot)
               : "";
  });
}

struct RepeatedLoads : LineCause {
  RepeatedLoads()
      : LineCause({.id = "repeated-loads",
                   .title = "Repeated loads",
                   .wastes = Work::Lean::accesses,
                   .is_for_gpus = true,
                   .follows_shape = true}) {
    rules.least_share =
        0.03;  // they are priced as hits in the cache, which any other fault outweighs
  }

  double cost(const Site& site, const Counts& counts) const override {
    constexpr double many_loads = 16;  // of one array by one work-item
    const bool is_repeated =
        site.space == Space::global && site.kind == Site::Kind::load &&
        site.repeats > 0.45 * site.lanes &&
        array_sum(site, counts, &Site::lanes) >= many_loads * static_cast<double>(counts.items);
    return is_repeated ? site.warps * site.repeats / site.lanes * bank_turn_slots : 0;
  }

  void describe(Pattern& pattern, const Site& leader, const Counts& counts,
                WarpShape warp) const override {
    pattern.text = fmt::format(
        "{:.0f}% of the loads from {} fetch what another work-item of the group has fetched "
        "already. Loads by each work-item on this line: {}.",
        100 * leader.repeats / leader.lanes, array_of(leader),
        count_for_each_item(pattern, counts));
    pattern.remedy =
        warp.banks == 0
            ? fmt::format(
                  "Let each work-item make several outputs from the values of {} that it holds. A "
                  "tile would not help, as this device keeps __local memory in global memory.",
                  array_of(leader))
            : fmt::format(
                  "Let the work-group load a tile of {} into __local memory once, and let each "
                  "work-item "
                  "make several outputs from the values that it holds.",
                  array_of(leader));
  }

  std::vector<Alteration> alterations(const Contest& contest, Sites sites) const override {
    return way_of(keep_loads(contest, sites), "with only each work-item's first load left");
  }

  double least_ms(const Contest& contest, Sites, double) const override {
    return contest.memory_ms();
  }
};

}  // namespace

const Cause* repeated_loads_cause() { return the_cause<RepeatedLoads>(); }

}  // namespace embers
