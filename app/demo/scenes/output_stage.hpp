// Launches the kernels of kernels/output/: points, atomics and bands.
#pragma once

#include "demo/scenes/optics.hpp"

namespace embers {

constexpr uint64_t vertex_bytes = 16;
constexpr uint64_t pixel_bytes = 8;
constexpr uint64_t streak_bytes = 32;

// kernels/schedule.cl's cohorts. In a scene with no births, a particle's "age" is its index.
struct Schedule {
  static constexpr int phase_bits = 52;

  explicit Schedule(const Simulation& run);

  cl_uint lifetime;
  cl_uint turn;
  cl_ulong phase_step;
};

// A launch with CHUNK_ARGUMENTS, the range, SCHEDULE_ARGUMENTS, the parameters and the data, then
// `rest`.
template <class... Rest>
void launch_slice(Simulation& run, std::string_view kernel, std::string_view function,
                  uint64_t work_items, const ParticleState::Slice& slice, const Rest&... rest) {
  const Schedule schedule(run);
  run.launch_as(kernel, function, work_items, slice.chunk->stored, slice.chunk->faults,
                slice.chunk->capacity, slice.begin, slice.end, cl_ulong{slice.chunk->first},
                schedule.phase_step, schedule.lifetime, schedule.turn, run.parameter_lanes(),
                run.well_lanes(), run.own_lanes(), run.data[0], run.data[1], run.data[2], rest...);
}

// A launch with FRAME_ARGUMENTS, then `rest`. The output starts with particle `output_begin`.
template <class... Rest>
void launch_frame(Simulation& run, std::string_view kernel, std::string_view function,
                  uint64_t work_items, const ParticleState::Slice& slice, cl_uint output_begin,
                  const FrameInput& input, const Rest&... rest) {
  launch_slice(run, kernel, function, work_items, slice, input.ray(),
               input.view(run.step_seconds()), static_cast<cl_uint>(run.picture.width),
               static_cast<cl_uint>(run.picture.height), output_begin, optics_lanes(run, input),
               run.state->veil, rest...);
}

// Adds the stages' own kernels and experiments to those of a scene that draws with them.
Scene with_output_stage(Scene scene);

// For the table of a scene whose own kernels move the particles.
constexpr KernelInfo plot_kernel{"plot", "Takes each particle to the output.", "redraw_particles"};

std::vector<size_t> stage_output_bytes(const Simulation& run);

// Takes each particle to the output, timed as `kernel`. With `steps` it also moves it on the way.
void launch_stage(Simulation& run, std::string_view kernel, bool steps, const FrameInput& input,
                  Outputs outputs);

// `kernel` first, with the state read once and no arithmetic counted but the projection's.
std::vector<KernelWork> stage_work(const Simulation& run, std::string_view kernel);

}  // namespace embers
