#include "demo/scenes/galaxy/tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

namespace embers {
namespace {

constexpr cl_uint number_bits = 28;
constexpr uint64_t block_size = 16;
constexpr uint64_t summary_bytes = 80;
constexpr uint64_t tree_cell_bytes = 64;

// A CPU sorts with a few long runs and wide digits, and a GPU with many short ones.
struct SortShape {
  explicit SortShape(bool on_cpu) : digit_bits(on_cpu ? 12 : 6), stretch(on_cpu ? mebi : 64) {}
  explicit SortShape(const Simulation& run) : SortShape(run.spec.on_cpu) {
    if (run.spec.on_cpu)
      run_length = std::max(divide_up(run.count, run.context.device.facts.compute_units), 4 * kibi);
    runs = divide_up(run.count, run_length);
  }

  cl_uint passes() const { return (64 - number_bits) / digit_bits; }
  uint64_t tallies() const { return runs << digit_bits; }

  cl_uint digit_bits;
  uint64_t stretch;
  uint64_t run_length = 64;
  uint64_t runs = 1;
};

// Returns the buffer that holds them in the end.
cl::Buffer sort_keys(Simulation& run) {
  const std::vector<cl::Buffer>& scratch = run.state->scratch;
  const auto count = static_cast<cl_uint>(run.count);
  const SortShape shape(run);
  const auto length = static_cast<cl_uint>(shape.run_length);
  const cl::Buffer& tallies = scratch[tallies_buffer];
  const cl::Buffer* keys = &scratch[keys_buffer];
  const cl::Buffer* moved = &scratch[moved_keys_buffer];
  run.launch("keys", count, scratch[bodies_buffer], count, *keys);
  for (cl_uint shift = number_bits; shift < 64; shift += shape.digit_bits) {
    run.launch("tally", shape.runs, *keys, count, length, shift, tallies);
    for (uint64_t first = 0, size = shape.tallies(); size > 1;) {
      const uint64_t stretches = divide_up(size, shape.stretch);
      run.launch("scan", stretches, tallies, static_cast<cl_uint>(first),
                 static_cast<cl_uint>(size));
      first += std::exchange(size, stretches);
    }
    run.launch("scatter", shape.runs, *keys, count, length, shift, tallies, *moved);
    std::swap(keys, moved);
  }
  return *keys;
}

// Builds the tree, and calls `walk` with the work-items and WALK_ARGUMENTS.
template <class Walk>
void with_tree(Simulation& run, Walk walk) {
  const std::vector<cl::Buffer>& scratch = run.state->scratch;
  const auto count = static_cast<cl_uint>(run.count);
  const cl::Buffer keys = sort_keys(run);
  const cl::Buffer& sorted = scratch[sorted_bodies_buffer];
  run.launch("reorder", count, scratch[bodies_buffer], count, keys, sorted);
  // Even the fewest bodies get one launch, so that the kernel has a time.
  for (cl_uint level = 1, below = 0, parts = count; level == 1 || parts >= block_size; ++level) {
    run.launch("blocks", divide_up(parts, block_size), sorted, scratch[blocks_buffer], level, below,
               parts);
    if (level > 1) below += parts;
    parts /= block_size;
  }
  run.launch("cells", count, keys, count, sorted, scratch[blocks_buffer],
             static_cast<float>(run.parameter("opening_angle")), scratch[cells_buffer]);
  walk(divide_up(count, run.spec.items_per_work_item), sorted, count, keys, scratch[cells_buffer],
       softening_squared(run), scratch[pulls_buffer]);
}

double sampled_error(const Simulation& run) {
  // An odd stride takes both discs of the collision, whose stars alternate.
  const auto stride = static_cast<cl_uint>(run.count / kibi | 1);
  const auto samples = static_cast<cl_uint>(divide_up(run.count, stride));
  const auto parts = static_cast<cl_uint>(std::min<uint64_t>(divide_up(run.count, 4 * kibi), 128));
  const size_t values = size_t{samples} * (parts + 1);
  const cl::Buffer buffer(run.context.handle, CL_MEM_WRITE_ONLY, values * sizeof(cl_float4));
  run.launch_untimed("sample_pulls", divide_up(samples, run.spec.items_per_work_item) * parts,
                     run.state->scratch[bodies_buffer], static_cast<cl_uint>(run.count), samples,
                     stride, parts, softening_squared(run), run.state->scratch[pulls_buffer],
                     buffer);
  const std::vector<cl_float4> sums = run.context.read<cl_float4>(buffer, values);

  std::vector<double> errors(samples);
  for (size_t i = 0; i < samples; ++i) {
    const auto plane = [&](size_t part) {
      const cl_float4& sum = sums[part * samples + i];
      return glm::dvec3(sum.s[0], sum.s[1], sum.s[2]);
    };
    glm::dvec3 direct(0);
    for (size_t part = 0; part < parts; ++part) direct += plane(part);
    const double off = glm::distance(plane(parts), direct);
    errors[i] = off == 0 ? 0 : (std::isnan(off) ? HUGE_VAL : off / glm::length(direct));
  }
  std::ranges::sort(errors);
  return errors[divide_up(99 * errors.size(), 100) - 1];
}

}  // namespace

Defines tree_defines(bool on_cpu) {
  const SortShape shape(on_cpu);
  return {{"NUMBER_BITS", std::to_string(number_bits)},
          {"DIGIT_BITS", std::to_string(shape.digit_bits)},
          {"STRETCH", fmt::format("{}u", shape.stretch)},
          {"BLOCK_SIZE", std::to_string(block_size)}};
}

uint64_t most_tree_bodies(const DeviceFacts& device) {
  return std::bit_floor(std::min({uint64_t{device.standard_units()} * mebi,
                                  device.max_allocation_bytes / tree_cell_bytes, 64 * mebi}));
}

std::vector<size_t> tree_scratch_bytes(const Simulation& run) {
  const uint64_t count = run.count;
  const uint64_t tallies = SortShape(run).tallies();
  return {count * sizeof(cl_float4),
          count * sizeof(cl_float4),
          count * sizeof(cl_ulong),
          count * sizeof(cl_ulong),
          (tallies + tallies / 32 + 8) * sizeof(cl_uint),
          count * sizeof(cl_float4),
          (count / (block_size - 1) + 1) * summary_bytes,
          count * tree_cell_bytes};
}

std::vector<KernelWork> tree_work(const Simulation& run) {
  const SortShape shape(run);
  const uint64_t tallies = shape.tallies() * sizeof(cl_uint);
  const auto moves = [](std::string_view kernel, uint64_t bytes, uint64_t times = 1) {
    return KernelWork{{bytes * times, std::nullopt, bytes}, kernel};
  };
  return {moves("keys", 24 * run.count),
          moves("tally", 8 * run.count + tallies, shape.passes()),
          moves("scan", 2 * tallies, shape.passes()),
          moves("scatter", 16 * run.count + tallies, shape.passes()),
          moves("reorder", 40 * run.count),
          moves("blocks", 16 * run.count + run.count / block_size * summary_bytes),
          {{}, "cells"}};
}

void pull_by_tree(Simulation& run) {
  with_tree(
      run, [&](const auto&... arguments) { run.launch_as("gravity", tree_gravity, arguments...); });
}

double survey_by_tree(Simulation& run) {
  with_tree(run, [&](const auto&... arguments) { run.launch_untimed("survey", arguments...); });
  return sampled_error(run);
}

}  // namespace embers
