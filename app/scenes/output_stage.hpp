// Launches the kernels of kernels/step.cl and its output stages: points, atomics and bands.
#pragma once

#include "scenes/simulation.hpp"

namespace embers {

constexpr uint64_t vertex_bytes = 16;
constexpr uint64_t pixel_bytes = 8;

// kernels/schedule.cl's cohorts. In a scene with no births, a particle's "age" is its index.
struct Schedule {
  static constexpr int phase_bits = 52;

  explicit Schedule(const Simulation& run);

  cl_uint lifetime;
  cl_uint turn;
  cl_ulong phase_step;
};

// Sets CHUNK_ARGUMENTS, the range, SCHEDULE_ARGUMENTS and the parameters, then `rest`.
template <class... Rest>
void bind_slice(const Simulation& run, cl::Kernel& kernel, const ParticleState::Slice& slice,
                const Rest&... rest) {
  const Schedule schedule(run);
  set_arguments(kernel, slice.chunk->stored, slice.chunk->faults, slice.chunk->capacity,
                slice.begin, slice.end, cl_ulong{slice.chunk->first}, schedule.phase_step,
                schedule.lifetime, schedule.turn, run.parameter_lanes(), run.well_lanes(), rest...);
}

// The files from kernels/view.cl on.
std::vector<std::string> stage_files(const ProgramSpec& spec);

std::vector<size_t> stage_output_bytes(const Simulation& run);

// Takes each particle to the output, stepping it on the way if `input.moving`. That kernel's row is
// `row`.
Launches enqueue_stage(Simulation& run, Timing row, const StepInput& input,
                       std::span<const cl::Buffer> outputs);

// A kernel with the step's arguments and no output, in the step's place.
Launches enqueue_as_step(const Simulation& run, cl::Kernel& kernel, const StepInput& input);

// One work-group over scratch state, since step_whole_groups has no guard to keep it off the real
// one.
void launch_on_scratch(Simulation run, cl::Kernel& kernel);

// `row` first, with the state read once and no arithmetic counted but the projection's.
std::vector<KernelWork> stage_work(const Simulation& run, Timing row);

}  // namespace embers
