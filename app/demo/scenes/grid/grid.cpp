#include "demo/scenes/grid/grid.hpp"

#include <algorithm>
#include <bit>

namespace embers {

Defines Lists::defines(const ProgramSpec& spec) const {
  return {{"ON_CPU", spec.on_cpu ? "1" : "0"}, {"LIST_FOURS", std::to_string(fours)}};
}

uint64_t Lists::most_particles(const DeviceFacts& device) const {
  return std::bit_floor(device.max_allocation_bytes / bytes_each() -
                        ParticleState::capacity_for(0));
}

// The sorted particles are laid out as the state is.
std::vector<size_t> Grid::scratch_bytes(uint64_t count, Lists lists) const {
  const uint64_t capacity = ParticleState::capacity_for(count);
  return {bytes(),
          bytes(),
          count * sizeof(cl_uint2),
          2 * capacity * sizeof(cl_float4),
          sizeof(cl_uint),
          capacity * lists.bytes_each()};
}

std::vector<KernelWork> Grid::sorting_work(uint64_t count, uint32_t steps) const {
  return {stepped_work("bin", steps, 24 * count, 0), stepped_work("scan", steps, 2 * bytes(), 0),
          stepped_work("reorder", steps, 76 * count, 0)};
}

void plot_spheres(Simulation& run, const FrameInput& input, const Spheres& spheres) {
  const cl::Buffer& words = run.canvas();
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  const Size size = run.picture;
  cl_float16 view = input.view(frame_seconds);
  view.s[13] = spheres.centre_depth;
  const auto plot = [&](uint64_t work_items, cl_uint split) {
    run.launch("plot", work_items, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
               spheres.lattice, spheres.radius, run.parameter_lanes(), run.well_lanes(),
               run.own_lanes(), view, input.focal_pixels, static_cast<cl_uint>(size.width),
               static_cast<cl_uint>(size.height), words, split);
  };
  if (run.spec.on_cpu) {
    const size_t bands = band_count(run.context.device.facts);
    return plot(bands, static_cast<cl_uint>(bands));
  }
  // About a work-item for each column of a sphere in the middle of the scene.
  const float across =
      2 * spheres.radius * input.focal_pixels / std::max(spheres.centre_depth, 1.0F);
  const cl_uint lanes = std::bit_floor(static_cast<cl_uint>(std::clamp(across, 1.0F, 32.0F)));
  const auto count = static_cast<cl_uint>(size.pixels() + 1);
  run.launch("clear", count, words, count);
  plot(run.count * lanes, lanes);
}

// What plot does depends on the view, so nothing is counted for it.
std::vector<KernelWork> plotting_work(const Simulation& run) {
  std::vector<KernelWork> list{{{}, "plot"}};
  if (!run.spec.on_cpu)
    list.push_back(stepped_work("clear", 1, run.picture.pixels() * sizeof(cl_uint), 0));
  return list;
}

}  // namespace embers
