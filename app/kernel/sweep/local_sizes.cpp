#include <bit>

#include "kernel/sweep/study.hpp"

namespace embers {
std::optional<LocalSize> own_size(const Job& job, const Defines& tuning, const KernelFacts& facts) {
  const Range global = job.global_size(tuning);
  std::optional<LocalSize> own = job.local_size(tuning);
  const bool is_required = !facts.required.by_driver();
  if (is_required) {
    const auto [x, y, z] = facts.required;
    const size_t dimensions = std::max<size_t>(global.dimensions(), z > 1 ? 3 : (y > 1 ? 2 : 1));
    const LocalSize required{x, dimensions > 1 ? y : 0, dimensions > 2 ? z : 0};
    if (dimensions > global.dimensions()) {
      throw InputError(
          "{} needs work-groups of {}, by its reqd_work_group_size, so it needs a range of {} "
          "dimensions. Give one such as --global {}.",
          facts.entry, required.name(), dimensions == 2 ? "two" : "three",
          Range{8 * x, 8 * y, dimensions > 2 ? 8 * z : 0}.name());
    }
    if (own && !own->by_driver() && own != required)
      throw InputError(
          "{} needs work-groups of {}, by its reqd_work_group_size. Leave out --local-size {}.",
          facts.entry, required.name(), own->name());
    own = required;
  }
  if (!own || own->by_driver()) return own;
  if (own->range().dimensions() != global.dimensions())
    throw InputError("the local size {} must have as many dimensions as --global {}.", own->name(),
                     global.name());
  for (size_t d = 0; d < 3 && !job.pads() && !job.allows_smaller_groups(); ++d) {
    if (global.sides().at(d) % own->range().sides().at(d) == 0) continue;
    throw InputError(
        "the local size {}, from {}, must divide --global {} in each dimension. If the kernel "
        "guards its range, add --pad.",
        own->name(), is_required ? "reqd_work_group_size" : "--local-size", global.name());
  }
  return own;
}

std::vector<LocalSize> sizes_to_sweep(const Job& job, const Defines& tuning,
                                      const KernelFacts& facts, const DeviceFacts& device,
                                      bool exhaustive) {
  const std::optional<LocalSize> own = own_size(job, tuning, facts);
  if (!facts.required.by_driver()) return {*own};
  Range range = job.global_size(tuning);
  for (size_t* side : {&range.width, &range.height, &range.depth}) {
    if (job.pads() && *side != 0) *side = std::bit_ceil(*side);
  }
  std::vector<LocalSize> sizes =
      dividing_sizes(range, device.max_local_size, facts.preferred_multiple, exhaustive);
  if (own && std::ranges::count(sizes, *own) == 0) sizes.push_back(*own);
  return sizes;
}

LocalSize named_size(const Job& job, LocalSize size, const KernelFacts& facts,
                     const DeviceFacts& device, const Defines& tuning) {
  if (!size.by_driver()) return size;
  return nearest_size(sizes_to_sweep(job, tuning, facts, device, false),
                      job.global_size(tuning).height == 0 ? Range{256} : Range{32, 8});
}

}  // namespace embers
