// The host's side of kernels/grid/: the sort that finds neighbours, and the drawing of spheres.
#pragma once

#include "demo/scenes/finish.hpp"

namespace embers {

constexpr KernelInfo bin_kernel{"bin", "Counts the particles in each cell of the grid."};
constexpr KernelInfo scan_kernel{"scan", "Turns the counts into the start of each cell."};
constexpr KernelInfo reorder_kernel{"reorder", "Copies the particles into the grid's order."};
constexpr KernelInfo spheres_kernel{
    .name = "plot", .help = "Draws the shaded spheres.", .shape = KernelInfo::Shape::banded_on_cpu};
constexpr KernelInfo blank_kernel{
    .name = "clear", .help = "Empties the picture.", .function = "clear_pixels", .editable = false};

// The first of a scene's scratch buffers. Its own follow, from `grid_buffers` on.
enum GridBuffer {
  counts_buffer,
  starts_buffer,
  places_buffer,
  sorted_buffer,
  taken_buffer,
  lists_buffer,
  grid_buffers
};

// Of neighbours: see kernels/grid/lists.cl.
struct Lists {
  uint64_t fours;

  constexpr uint64_t bytes_each() const { return fours * sizeof(cl_uint4) + sizeof(cl_uint); }
  Defines defines(const ProgramSpec& spec) const;
  uint64_t most_particles(const DeviceFacts& device) const;  // that one allocation has room for
};

struct Grid {
  uint64_t rows;
  uint64_t cells_in_row;

  uint64_t bytes() const { return rows * (cells_in_row / 4 * 4 + 4) * sizeof(cl_uint); }
  std::vector<size_t> scratch_bytes(uint64_t count, Lists lists) const;
  std::vector<KernelWork> sorting_work(uint64_t count, uint32_t steps) const;
};

// One work-item a particle, with CHUNK_ARGUMENTS and then `rest`.
template <class... Rest>
void launch_each(Simulation& run, std::string_view kernel, const Rest&... rest) {
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  run.launch(kernel, run.count, chunk.stored, chunk.faults, chunk.capacity, rest...);
}

// `world` is the scene's WORLD_ARGUMENTS.
template <class... World>
void sort_into(const Grid& grid, Simulation& run, const World&... world) {
  const std::vector<cl::Buffer>& scratch = run.state->scratch;
  launch_each(run, "bin", world..., scratch[counts_buffer], scratch[places_buffer],
              scratch[taken_buffer]);
  run.launch("scan", grid.rows, world..., scratch[counts_buffer], scratch[starts_buffer],
             scratch[taken_buffer]);
  launch_each(run, "reorder", world..., scratch[places_buffer], scratch[starts_buffer],
              scratch[sorted_buffer]);
}

struct Spheres {
  float radius;         // in the units of the view's depth
  float centre_depth;   // of the scene
  cl_uint lattice = 0;  // for the scene's `tint`
};

// Into the canvas.
void plot_spheres(Simulation& run, const FrameInput& input, const Spheres& spheres);
std::vector<KernelWork> plotting_work(const Simulation& run);

// A kernel that runs `steps` times, and moves `bytes` each time.
inline KernelWork stepped_work(std::string_view kernel, uint32_t steps, uint64_t bytes,
                               std::optional<uint64_t> flops = std::nullopt) {
  return {{bytes * steps, flops, bytes}, kernel};
}

}  // namespace embers
