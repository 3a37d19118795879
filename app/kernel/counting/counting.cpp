#include "kernel/counting/counting.hpp"

#include <bit>

#include "base/text.hpp"

namespace embers {
namespace {

constexpr double census_seconds = 3;
constexpr size_t census_groups = 8;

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

WarpShape warp_of(const DeviceFacts& device, size_t preferred_multiple, size_t cache_line_bytes,
                  bool has_own_local_memory) {
  if (device.type == DeviceType::cpu) return {};
  const size_t lanes = std::bit_floor(std::clamp<size_t>(preferred_multiple, 8, 64));
  const size_t banks = maker_of(device.vendor) == "intel" ? 16 : 32;
  // AMD checks a wave of 64 for conflicts in two halves, and Intel 16 lanes at a time.
  return {lanes,
          cache_line_bytes == 0
              ? 128
              : std::bit_floor(std::clamp<size_t>(cache_line_bytes, sector_bytes, 256)),
          has_own_local_memory ? banks : 0, std::min(lanes, banks)};
}

Census take_census(Study& study, const JobLaunch& launch, const KernelFacts& facts, Causes causes) {
  const cl::Device& device = study.device.handle;
  Census census{warp_of(study.device.facts, facts.lanes,
                        device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>(),
                        device.getInfo<CL_DEVICE_LOCAL_MEM_TYPE>() == CL_LOCAL)};
  try {
    Probed probed = study.prober.run(launch, {census_seconds, census_groups, true, census.warp});
    census.counts = std::move(probed.counts);
    census.errors = std::move(probed.errors);
    census.unchecked = probed.unchecked;
    if (!probed.has_run) census.obstacle = "the driver refuses this launch.";
    if (std::ranges::count(census.errors, "barrier", &KernelError::id) > 0) {
      census.counts = {};
      census.obstacle = "what it does after that barrier is undefined.";
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    census.obstacle = study.memory_check.obstacle = error.what();
  }
  census.suspects = find_patterns(census.counts, census.warp, causes);
  return census;
}

Work work_of(const Study& study, const Census& census, Range global, const KernelFacts& facts) {
  Work work = census.counts.items > 0 ? counted_work(census.counts, census.warp) : Work();
  work.lean = lean_of(study, census, global);
  const Work given = study.worker.version(0).work();
  if (given.bytes) work.bytes = given.bytes;
  if (given.flops) work.flops = given.flops;
  work.is_partial &= !(given.bytes && given.flops);
  if (work.data_bytes == 0 || census.counts.is_partial) work.data_bytes = facts.memory_bytes;
  return work;
}

}  // namespace embers
