#include "scenes/output_stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace embers {
namespace {

using Slice = ParticleState::Slice;

std::vector<Slice> step_slices(const Simulation& run) {
  uint64_t limit = ParticleState::max_chunk_particles;
  if (run.program->spec.output == OutputStage::bands) limit = 16 * mebi;  // bounds the scratch
  if (run.program->spec.output == OutputStage::points) {
    // GL drivers fail on buffers of 2 GiB and more.
    limit = std::bit_floor(std::min(gibi, run.context.device.facts.max_allocation_bytes)) /
            vertex_bytes;
  }
  return run.state->slices(0, run.state->count, limit);
}

// The output's first element belongs to particle `output_begin` of the chunk.
template <class... Output>
Launch launch_step(const Simulation& run, Timing row, cl::Kernel& kernel, const Slice& slice,
                   const StepInput& input, cl_uint output_begin, const Output&... output) {
  bind_slice(run, kernel, slice, input.ray(), input.view(), static_cast<cl_uint>(run.picture.width),
             static_cast<cl_uint>(run.picture.height), output_begin, output...);
  return run.launch_bound(row, kernel,
                          divide_up(slice.count(), run.program->spec.items_per_work_item));
}

// Whole work-groups go to the kernel with no guard, where there is one, and the rest to the other.
void step_slice(const Simulation& run, Timing row, const Slice& slice, const StepInput& input,
                const cl::Buffer& output, Launches& launches) {
  ParticleProgram& program = *run.program;
  const size_t group =
      ClContext::launch_multiple(run.local_size) * program.spec.items_per_work_item;
  const bool splits = input.moving && program.step_whole_groups() != nullptr;
  const cl_uint split =
      splits ? slice.end - static_cast<cl_uint>(slice.count() % group) : slice.begin;
  const auto step = [&](cl::Kernel& kernel, const Slice& part) {
    if (part.count() > 0)
      launches.push_back(launch_step(run, row, kernel, part, input, slice.begin, output));
  };
  step(input.pull == 0 && run.wells.empty() ? program.step_whole_groups_idle
                                            : program.step_whole_groups,
       {slice.chunk, slice.begin, split});
  step(input.moving ? program.step : program.redraw, {slice.chunk, split, slice.end});
}

Launches enqueue_bands(Simulation& run, Timing row, const StepInput& input,
                       const cl::Buffer& pixels) {
  const std::vector<Slice> slices = step_slices(run);
  cl::Buffer& fragments = run.scratch.fragments;
  cl::Buffer& spans = run.scratch.spans;
  if (const uint64_t needed = slices.front().count(); run.scratch.capacity != needed) {
    fragments = cl::Buffer(run.context.handle, CL_MEM_READ_WRITE, needed * sizeof(cl_uint));
    spans = cl::Buffer(run.context.handle, CL_MEM_READ_WRITE,
                       divide_up(needed, band_block) * sizeof(cl_uint2));
    run.scratch.capacity = needed;
  }
  const auto bands = static_cast<cl_uint>(band_count(run.context.device.facts));
  Launches launches;
  for (const Slice& slice : slices) {
    step_slice(run, row, slice, input, fragments, launches);
    launches.push_back(run.launch(Timing::bounds, divide_up(slice.count(), band_block), fragments,
                                  slice.count(), spans));
    launches.push_back(run.launch(Timing::gather, bands, fragments, slice.count(), spans, pixels,
                                  static_cast<cl_uint>(run.picture.pixels()), bands,
                                  static_cast<cl_uint>(&slice == slices.data())));
  }
  return launches;
}

}  // namespace

Schedule::Schedule(const Simulation& run) {
  const auto steps = static_cast<cl_uint>(run.parameter_or("lifetime", 0));
  lifetime = steps > 0 ? steps : 2048;
  turn = steps > 0 ? static_cast<cl_uint>(run.state->step_number % steps) : 0;
  phase_step = (uint64_t{lifetime} << phase_bits) / run.state->count;
}

std::vector<std::string> stage_files(const ProgramSpec& spec) {
  return {"kernels/step.cl", fmt::format("kernels/output_{}.cl", name_of(spec.output))};
}

std::vector<size_t> stage_output_bytes(const Simulation& run) {
  if (run.program->spec.output != OutputStage::points) return {run.picture.pixels() * pixel_bytes};
  std::vector<size_t> sizes;
  for (const Slice& slice : step_slices(run)) sizes.push_back(slice.count() * vertex_bytes);
  return sizes;
}

Launches enqueue_stage(Simulation& run, Timing row, const StepInput& input,
                       std::span<const cl::Buffer> outputs) {
  const OutputStage stage = run.program->spec.output;
  if (stage == OutputStage::bands) return enqueue_bands(run, row, input, outputs[0]);
  Launches launches;
  if (stage == OutputStage::atomics) {
    launches.push_back(run.launch(Timing::clear, run.picture.pixels(), outputs[0],
                                  static_cast<cl_uint>(run.picture.pixels())));
  }
  const std::vector<Slice> slices = step_slices(run);
  for (size_t i = 0; i < slices.size(); ++i)
    step_slice(run, row, slices[i], input, outputs[stage == OutputStage::points ? i : 0], launches);
  return launches;
}

Launches enqueue_as_step(const Simulation& run, cl::Kernel& kernel, const StepInput& input) {
  Launches launches;
  for (const Slice& slice : step_slices(run))
    launches.push_back(launch_step(run, Timing::step, kernel, slice, input, slice.begin));
  return launches;
}

void launch_on_scratch(Simulation run, cl::Kernel& kernel) {
  const size_t particles = run.local_size * run.program->spec.items_per_work_item;
  run.allocate(particles);
  const cl::Buffer output(run.context.handle, CL_MEM_READ_WRITE, particles * vertex_bytes);
  launch_step(run, Timing::step, kernel, {run.state->chunks.data(), 0, 0}, {}, 0, output)
      .event.wait();
}

std::vector<KernelWork> stage_work(const Simulation& run, Timing row) {
  const ProgramSpec& spec = run.program->spec;
  const uint64_t count = run.state->count;
  const uint64_t pixels_size = run.picture.pixels() * pixel_bytes;
  const uint64_t fragments_size = count * sizeof(cl_uint);
  constexpr uint64_t projection_flops = 23;

  // Splatted pixels are left out of the bytes: how many are touched depends on the view.
  uint64_t bytes = count * state_bytes(spec.layout);
  if (spec.output == OutputStage::points) bytes += count * vertex_bytes;
  if (spec.output == OutputStage::bands) bytes += fragments_size;
  std::vector<KernelWork> kernels{
      {{bytes, spec.output == OutputStage::points ? 0 : count * projection_flops, bytes}, row}};
  if (spec.output == OutputStage::atomics)
    kernels.push_back({{pixels_size, 0, pixels_size}, Timing::clear});
  if (spec.output == OutputStage::bands) {
    kernels.push_back({{fragments_size, 0, fragments_size}, Timing::bounds});
    kernels.push_back({{std::nullopt, 0}, Timing::gather});
  }
  return kernels;
}

}  // namespace embers
