// A warp's work-items disagree at a branch, and wait for each other.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

double active_lanes(const Counts& counts) {
  double lanes = 0;
  double warps = 0;
  for (const Site& site : counts.sites) {
    lanes += site.lanes * (plain_slots(site) + costly_slots(site));
    warps += site.warps * (plain_slots(site) + costly_slots(site));
  }
  return lanes / warps;
}

struct Divergence : LineCause {
  Divergence() : LineCause({"divergence", "Divergence", Work::Lean::arithmetic, true}) {
    rules = {.least_share = 0.2, .adds_cost = false, .alters_all_lines = true};
  }

  double cost(const Site& site, const Counts& /*counts*/) const override {
    return site.kind == Site::Kind::operation && !is_double(site) ? site.idle_slots : 0;
  }

  void describe(Pattern& pattern, const Site& /*leader*/, const Counts& counts,
                WarpShape warp) const override {
    pattern.text = fmt::format(
        "The work-items of a warp disagree at this branch, so some wait while the others work. "
        "Over the whole kernel, {} of {} lanes are active.",
        about(active_lanes(counts)), warp.lanes);
    pattern.remedy = fmt::format(
        "Number or sort the work so that each run of {} neighbouring work-items takes the same "
        "way, and about as many turns of each loop. If one work-item works for its whole group, "
        "share that out.",
        warp.lanes);
  }

  std::vector<Alteration> alterations(const Contest& contest, Sites) const override {
    return {
        {{},
         "with the same work dealt out so that no warp diverges",
         "",
         {{"EMBERS_ALIKE_DIMENSIONS", std::to_string(contest.job.global_size().dimensions())}}}};
  }

  // The experiment takes away traffic too, and may gain more than the idle lanes account for.
  double least_ms(const Contest& contest, Sites sites, double before_ms) const override {
    double idle_flops = 0;
    for (const Site& site : sites)
      idle_flops += site.idle_slots * 2 * static_cast<double>(contest.warp.lanes);
    const double idle_ms = idle_flops / contest.ceilings.gflops / 1e6;
    return std::max(contest.memory_ms(), contest.counts.is_partial ? 0 : before_ms - 6 * idle_ms);
  }
};

}  // namespace

const Cause* divergence_cause() { return the_cause<Divergence>(); }

}  // namespace embers
