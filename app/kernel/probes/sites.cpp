// Joins what all work-items counted with what the traced warps showed.
#include <algorithm>

#include "kernel/probes/traces.hpp"

namespace embers {
namespace {

// As if its warps were full and its accesses side by side.
Site untraced_site(const Probe& probe, WarpShape warp) {
  Site site = probe.site;
  if (site.bytes == 0) site.bytes = 16;
  site.lanes = static_cast<double>(warp.lanes);
  site.warps = site.passes = site.fewest = 1;
  if (site.space == Space::global || site.space == Space::constant)
    site.sectors = site.lanes * static_cast<double>(site.bytes) / sector_bytes;
  return site;
}

void add_accesses(const Traces& traces, const WarpSample& sample, size_t number, double lanes,
                  WarpShape warp, std::vector<Site>& sites) {
  const Probe& probe = traces.plan.probes[number];
  std::map<size_t, Site> by_root;
  double traced_lanes = 0;
  for (const size_t root : probe.roots) {
    if (const auto found = sample.accesses.find({number, root}); found != sample.accesses.end())
      by_root.emplace(root, found->second);
  }
  if (by_root.empty()) by_root.emplace(probe.roots.front(), untraced_site(probe, warp));
  for (const auto& [root, site] : by_root) traced_lanes += site.lanes;

  for (auto& [root, site] : by_root) {
    site.name = traces.plan.roots[root].declaration->name;
    site.array_bytes = traces.roots[root].bytes;
    for (double* sum :
         {&site.warps, &site.lanes, &site.passes, &site.fewest, &site.sectors, &site.repeats})
      *sum *= lanes / traced_lanes;
    if (site.kind == Site::Kind::load && probe.access.writes) {
      sites.push_back(site);
      site.kind = Site::Kind::store;
      site.repeats = 0;
    }
    site.accumulates = probe.accumulates;
    sites.push_back(site);
  }
}

}  // namespace

std::vector<Site> whole_sites(const Traces& traces, const WarpSample& sample,
                              std::span<const uint64_t> entries, WarpShape warp) {
  const ProbePlan& plan = traces.plan;
  const auto scale_of = [&](size_t block) {
    const double traced = sample.blocks[block].lanes;
    return traced > 0 ? static_cast<double>(entries[block]) / traced : 0;
  };
  std::map<size_t, double> idle_slots;  // by the branch's node
  for (size_t block = 0; block < plan.blocks.size(); ++block) {
    if (const Node* branch = plan.blocks[block].branch)
      idle_slots[traces.source.index_of(*branch)] +=
          sample.blocks[block].idle_slots * scale_of(block);
  }

  std::vector<Site> sites;
  for (const Operation& operation : plan.operations) {
    const auto block = static_cast<size_t>(entries[operation.hoisted_to] < entries[operation.block]
                                               ? operation.hoisted_to
                                               : operation.block);
    if (entries[block] == 0) continue;
    Site& site = sites.emplace_back(operation.site);
    site.lanes = static_cast<double>(entries[block]);
    site.warps = scale_of(block) > 0 ? sample.blocks[block].warps * scale_of(block)
                                     : site.lanes / static_cast<double>(warp.lanes);
    if (is_branch(site)) site.idle_slots = idle_slots[site.node];
  }
  for (size_t i = 0; i < plan.probes.size(); ++i) {
    const auto lanes = static_cast<double>(entries[plan.probes[i].block]);
    if (lanes > 0 && !plan.probes[i].is_whole) add_accesses(traces, sample, i, lanes, warp, sites);
  }
  return sites;
}

}  // namespace embers
