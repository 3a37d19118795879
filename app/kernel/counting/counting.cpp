#include "kernel/counting/counting.hpp"

#include <bit>

#include "kernel/counting/kernel_errors.hpp"

namespace embers {
namespace {

constexpr int64_t census_instructions = 2'500'000;

// A CPU has no warps, so its counts are those of a usual GPU.
WarpShape warp_of(const Study& study, const KernelFacts& facts) {
  if (study.on_cpu()) return {};
  const size_t line = study.device.handle.getInfo<CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>();
  return {std::bit_floor(std::clamp<size_t>(facts.preferred_multiple, 8, 64)),
          line == 0 ? 128 : std::bit_floor(std::clamp<size_t>(line, sector_bytes, 256))};
}

// Without its group it computes nonsense, but most kernels do as much work on any data.
Counts count_one_item(Study& study, const JobLaunch& launch, std::array<size_t, 3> group) {
  Counts counts;
  for (const Message& record : study.simulator.run_group(
           launch, {group, census_instructions, 1, sector_bytes, census_instructions, true})) {
    if (record["record"] == "counts") counts = record["counts"];
  }
  for (Site& site : counts.sites) {
    if (site.kind != Site::Kind::bulk)
      site.sectors =
          std::min(site.sectors, site.lanes * static_cast<double>(site.bytes) / sector_bytes);
  }
  return counts;
}

Work::Lean lean_of(const Study& study, const Census& census, Range global) {
  if (!study.on_cpu() && global.total() < 128 * uint64_t{study.device.facts.compute_units})
    return Work::Lean::few_items;
  std::map<Work::Lean, double> shares;
  for (const Pattern& pattern : census.suspects.patterns) {
    const Work::Lean lean = pattern.cause->wastes;
    if (lean == Work::Lean::none || (study.on_cpu() && !pattern.cause->wastes_on_cpus)) continue;
    if ((shares[lean] += pattern.share) > 1.0 / 3) return lean;
  }
  return Work::Lean::none;
}

}  // namespace

Census take_census(Study& study, const JobLaunch& launch, const KernelFacts& facts, Causes causes) {
  Census census{warp_of(study, facts)};
  const std::array<size_t, 3> last =
      last_group(study.worker.version(0).global_size(launch.defines), launch.size);
  GroupPlan plan{.instructions = census_instructions,
                 .warp_lanes = census.warp.lanes,
                 .segment_bytes = census.warp.segment_bytes,
                 .item_instructions = census_instructions / static_cast<int64_t>(census.warp.lanes),
                 .is_first = true};
  try {
    for (const auto& group : sample_groups(last)) {
      plan.group = group;
      int64_t spent = plan.instructions;
      for (const Message& record : study.simulator.run_group(launch, plan)) {
        add_error(record, launch.size, census.errors);
        if (record["record"] != "counts") continue;
        census.counts = record["counts"];
        spent = record["instructions"];
      }
      plan.instructions -= spent;
      plan.is_first = false;
      if (plan.instructions < 2 * spent || census.leaves_memory()) break;
    }
    for (const auto& group : {last, {}}) {  // for their errors alone
      if (census.leaves_memory()) break;
      for (const Message& record : study.simulator.run_group(
               launch, {group, census_instructions / 8, plan.warp_lanes, plan.segment_bytes,
                        plan.item_instructions / 8, true}))
        add_error(record, launch.size, census.errors);
    }
    if (census.counts.is_partial && !census.leaves_memory())
      census.one_item = count_one_item(study, launch, sample_groups(last).front());
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    census.obstacle = study.memory_check.obstacle = error.what();
  }
  census.suspects = find_patterns(census.counts, census.warp, causes);
  if (census.counts.items == 0 && census.obstacle.empty())
    census.obstacle = "Oclgrind refuses this launch.";
  return census;
}

Work work_of(const Study& study, const Census& census, Range global, const KernelFacts& facts) {
  Work work =
      census.counts.items > 0 ? counted_work(census.counts, census.warp, global.total()) : Work();
  if (census.one_item.items > 0 && !census.one_item.is_partial)
    work = counted_work(census.one_item, {1}, global.total());
  work.lean = lean_of(study, census, global);
  const Work given = study.worker.version(0).work();
  if (given.bytes) work.bytes = given.bytes;
  if (given.flops) work.flops = given.flops;
  work.is_partial &= !(given.bytes && given.flops);
  work.data_bytes = facts.memory_bytes;
  return work;
}

}  // namespace embers
