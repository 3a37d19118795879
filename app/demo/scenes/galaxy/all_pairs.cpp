#include "demo/scenes/galaxy/all_pairs.hpp"

#include <algorithm>
#include <bit>

namespace embers {
namespace {

constexpr uint64_t flops_per_interaction = 18;  // the root counts as one
constexpr uint64_t flops_per_pair = 26;

// Enough that the last work-groups leave few compute units idle.
uint64_t source_parts(const DeviceFacts& device, uint64_t count) {
  const uint64_t wanted = std::bit_ceil(divide_up(device.standard_units() * 8 * kibi, count));
  return std::min({wanted, uint64_t{32}, divide_up(count, tile_bodies)});
}

// Some tens of milliseconds on a GPU, so that the desktop gets its turn between launches. It is not
// measured, as other kernels' pieces are: the split sets the order of each body's sum.
uint64_t launch_interactions(const Simulation& run, size_t local_size) {
  constexpr uint64_t warp = 32;
  const DeviceFacts& device = run.context.device.facts;
  const uint64_t usual = uint64_t{device.standard_units()} << (device.integrated ? 26 : 29);
  const uint64_t busy_lanes =
      local_size == driver_local_size ? warp : std::min<uint64_t>(local_size, warp);
  return usual / warp * busy_lanes / (run.spec.build == Build::debug ? 16 : 1);
}

bool is_fast(const Simulation& run) { return variant_of(run) == GravityVariant::fast; }

cl_uint parts_of(const Simulation& run, bool fast) {
  return fast ? static_cast<cl_uint>(source_parts(run.context.device.facts, run.count)) : 1;
}

// Calls `launch` with the work-items and GRAVITY_ARGUMENTS of each launch of a pass over all pairs.
template <class LaunchOne>
void over_all_pairs(const Simulation& run, bool fast, size_t local_size, LaunchOne launch) {
  const DeviceFacts& device = run.context.device.facts;
  const uint64_t count = run.count;
  const cl_uint parts = parts_of(run, fast);
  // Each part needs whole groups, and a driver that chooses may choose any size.
  const uint64_t items = divide_up(count, run.spec.items_per_work_item);
  const uint64_t per_part = local_size == driver_local_size
                                ? items + (fast ? device.max_local_size : 0)
                                : round_up(items, local_size);
  const uint64_t sources = round_up(count, tile_bodies);
  const uint64_t each =
      round_up(divide_up(launch_interactions(run, local_size), count), parts * tile_bodies);
  for (uint64_t first = 0; first < sources; first += each) {
    launch(per_part * parts, run.state->scratch[bodies_buffer], static_cast<cl_uint>(count),
           static_cast<cl_uint>(first), static_cast<cl_uint>(std::min(first + each, sources)),
           parts, softening_squared(run), run.state->scratch[pulls_buffer]);
  }
}

// Each takes two planes of pulls.
uint64_t most_offsets_at_once(const DeviceFacts& device, uint64_t count) {
  return std::min<uint64_t>(divide_up(device.standard_units() * 32 * kibi, count), 65);
}

// How gravity_paired or gravity_by_tiles is launched.
struct Pairing {
  uint64_t blocks;
  uint64_t offsets;
  uint64_t offsets_at_once;
};

// A GPU's blocks are work-groups, so it needs their size.
bool pairs_by_groups(const Simulation& run, size_t local_size) {
  return local_size <= run.context.size_limit(run.launcher->kernel("gravity_paired")) &&
         2 * local_size * sizeof(cl_float4) <= run.context.device.facts.local_memory_bytes;
}

// It takes enough pairs of blocks to fill the device.
std::optional<Pairing> pairing_of(const Simulation& run) {
  const DeviceFacts& device = run.context.device.facts;
  const size_t local_size = run.size_of("gravity");
  const bool by_tiles = run.spec.on_cpu;
  if (!is_fast(run) || local_size == driver_local_size) return std::nullopt;
  // PoCL puts the private tiles of a whole work-group on one stack.
  const bool fits = by_tiles ? run.spec.items_per_work_item == most_bodies_each && local_size <= 32
                             : pairs_by_groups(run, local_size);
  if (!fits) return std::nullopt;
  const uint64_t blocks =
      divide_up(run.count, by_tiles ? tile_bodies : local_size * run.spec.items_per_work_item);
  const uint64_t offsets = blocks / 2 + 1;
  if (blocks * offsets < 4 * device.standard_units()) return std::nullopt;
  const uint64_t launches = divide_up(offsets, most_offsets_at_once(device, run.count));
  return Pairing{blocks, offsets, divide_up(offsets, launches)};
}

}  // namespace

std::vector<size_t> all_pairs_scratch_bytes(const Simulation& run) {
  const DeviceFacts& device = run.context.device.facts;
  const uint64_t count = run.count;
  return {round_up(count, tile_bodies) * sizeof(cl_float4),
          std::max(source_parts(device, count), 2 * most_offsets_at_once(device, count)) * count *
              sizeof(cl_float4)};
}

uint64_t interaction_flops(const Simulation& run) {
  return pairing_of(run) ? flops_per_pair / 2 : flops_per_interaction;
}

cl_uint planes_of_pulls(const Simulation& run) {
  const auto pairing = pairing_of(run);
  return pairing ? static_cast<cl_uint>(2 * pairing->offsets_at_once) : parts_of(run, is_fast(run));
}

void pull_by_all_pairs(Simulation& run) {
  const size_t local_size = run.size_of("gravity");
  const auto pairing = pairing_of(run);
  const char* paired = run.spec.on_cpu ? "gravity_by_tiles" : "gravity_paired";
  auto launch = [&, first = true](uint64_t work_items, const auto&... arguments) mutable {
    if (!std::exchange(first, false))
      run.context.queue.flush();  // else a driver may send them all as one
    run.launch_as("gravity", pairing ? paired : "gravity", work_items, arguments...);
  };
  if (!pairing) return over_all_pairs(run, is_fast(run), local_size, launch);
  const cl::LocalSpaceArg row = cl::Local(local_size * sizeof(cl_float4));
  for (uint64_t first = 0; first < pairing->offsets; first += pairing->offsets_at_once) {
    const uint64_t offsets = std::min(pairing->offsets_at_once, pairing->offsets - first);
    const auto meet = [&](uint64_t work_items_each, const auto&... rest) {
      launch(pairing->blocks * offsets * work_items_each, run.state->scratch[bodies_buffer],
             static_cast<cl_uint>(run.count), static_cast<cl_uint>(first), softening_squared(run),
             run.state->scratch[pulls_buffer], rest...);
    };
    if (run.spec.on_cpu) {
      meet(1, static_cast<cl_uint>(offsets));
    } else {
      meet(local_size, row, row);
    }
  }
}

cl_uint survey_by_all_pairs(const Simulation& run) {
  over_all_pairs(run, true, 128, [&](const auto&... arguments) {
    run.launch_untimed("potential", arguments...);
    run.context.queue.flush();
  });
  return parts_of(run, true);
}

}  // namespace embers
