// A warp's work-items meet in the same banks of local memory.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

std::string bank_remedy(const Site& site) {
  if (!is_strided(site))
    return fmt::format(
        "Index {} so that neighbouring work-items use neighbouring words, or pad its rows to an "
        "odd length.",
        array_of(site));
  const auto row = static_cast<uint64_t>(std::abs(site.stride)) / site.bytes;
  return fmt::format(
      "Make neighbours an odd number of elements apart in {}: {} in place of {}, by padding each "
      "row. Or swap its indices.",
      array_of(site), row + 1, row);
}

Edits spread_banks(const Contest& contest, Sites sites, bool by_stride) {
  return edit_accesses(contest, sites, [&](const Site& site, uint64_t unit, size_t) {
    return by_stride && is_strided(site) && site.stride > 0
               ? fmt::format("EMBERS_SIDE_BY_SIDE({}, {}, ", site.stride, unit)
               : fmt::format("EMBERS_STIRRED({}, ", unit);
  });
}

struct BankConflicts : LineCause {
  BankConflicts() : LineCause({"bank-conflicts", "Bank conflicts", Work::Lean::accesses, true}) {
    rules.least_share = 0.15;  // a padded tile still has a second turn now and then
  }

  double cost(const Site& site, const Counts& /*counts*/) const override {
    return site.space == Space::local && site.kind != Site::Kind::atomic
               ? surplus_passes(site) * bank_turn_slots
               : 0;
  }

  void describe(Pattern& pattern, const Site& leader, const Counts& /*counts*/,
                WarpShape /*warp*/) const override {
    pattern.text = fmt::format(
        "{}, so they meet in the same banks of local memory. A warp takes {} turns, where {} would "
        "do.",
        neighbours_text(leader), about(leader.passes / leader.warps),
        about(leader.fewest / leader.warps));
    pattern.remedy = bank_remedy(leader);
  }

  std::vector<Alteration> alterations(const Contest& contest, Sites sites) const override {
    auto ways = way_of(spread_banks(contest, sites, true), "with neighbours in different banks");
    if (!ways.empty()) ways.push_back({spread_banks(contest, sites, false), ways[0].experiment});
    return ways;
  }
};

}  // namespace

const Cause* bank_conflicts_cause() { return the_cause<BankConflicts>(); }

}  // namespace embers
