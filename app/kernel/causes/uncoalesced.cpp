// A warp's work-items use addresses that lie far apart in global memory.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

std::string coalescing_remedy(const Site& site) {
  if (!is_strided(site))
    return fmt::format(
        "Order the work so that neighbouring work-items use nearby elements of {0}, for instance "
        "by sorting the indices; or store {0} in the order in which it is used.",
        array_of(site));
  if (site.in_struct)
    return fmt::format(
        "Split {} into one array for each member, so that neighbouring work-items use neighbouring "
        "addresses.",
        array_of(site));
  return fmt::format(
      "Index {} so that get_global_id(0) steps by one element. Swap the indices, or store it "
      "transposed; a loop over a work-item's own chunk should step by the global size. If another "
      "array needs the present order, pass a tile through __local memory.",
      array_of(site));
}

// The cache joins the accesses to all the members of a small struct.
bool is_read_whole(const Site& site, const Counts& counts) {
  const auto stride = static_cast<double>(std::abs(site.stride));
  const auto bytes = [&](const Site& other) {
    return static_cast<double>(other.stride == site.stride ? other.bytes : 0);
  };
  return is_strided(site) && 2 * stride <= sector_bytes &&
         array_sum(site, counts, bytes) >= 0.75 * stride;
}

Edits coalesce(const Contest& contest, Sites sites) {
  return edit_accesses(contest, sites, [](const Site& site, uint64_t unit, size_t slot) {
    const std::string array = fmt::format("EMBERS_START_OF_{}, {}u", site.name,
                                          std::min<uint64_t>(site.array_bytes, INT32_MAX));
    return is_strided(site)
               ? fmt::format("EMBERS_TRANSPOSED({}, {}u, {}, ", array, std::abs(site.stride), unit)
               : fmt::format("EMBERS_IN_ORDER({}, {}, {}, ", array, slot, unit);
  });
}

struct Uncoalesced : LineCause {
  Uncoalesced()
      : LineCause({.id = "uncoalesced",
                   .title = "Uncoalesced access",
                   .wastes = Work::Lean::accesses,
                   .follows_shape = true}) {}

  double cost(const Site& site, const Counts& counts) const override {
    if (!is_plain_access(site, Space::global) || is_read_whole(site, counts)) return 0;
    return surplus_passes(site) *
           (site.array_bytes > most_cached_bytes ? sector_slots : bank_turn_slots);
  }

  void describe(Pattern& pattern, const Site& leader, const Counts& /*counts*/,
                WarpShape warp) const override {
    pattern.text =
        fmt::format("{}. A warp of {} touches {} segments of {} bytes, where {} would do.",
                    neighbours_text(leader), warp.lanes, about(leader.passes / leader.warps),
                    warp.segment_bytes, about(leader.fewest / leader.warps));
    pattern.remedy = coalescing_remedy(leader);
  }

  std::vector<Alteration> alterations(const Contest& contest, Sites sites) const override {
    return way_of(coalesce(contest, sites), "with neighbours at neighbouring addresses");
  }
};

}  // namespace

const Cause* uncoalesced_cause() { return the_cause<Uncoalesced>(); }

}  // namespace embers
