#include "demo/scenes/output_stage.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "demo/scenes/finish.hpp"

namespace embers {
namespace {

using Slice = ParticleState::Slice;

std::vector<Slice> output_slices(const Simulation& run) {
  uint64_t limit = ParticleState::max_chunk_particles;
  if (run.spec.output == OutputStage::bands) limit = 16 * mebi;  // bounds the scratch
  if (run.spec.output == OutputStage::points) {
    // GL drivers fail on buffers of 2 GiB and more.
    limit = std::bit_floor(std::min(gibi, run.context.device.facts.max_allocation_bytes)) /
            vertex_bytes;
  }
  return run.state->slices(0, run.count, limit);
}

// Whole work-groups go to the kernel with no guard, where there is one, and the rest to the other.
void show_slice(Simulation& run, std::string_view kernel, bool steps, const Slice& slice,
                const FrameInput& input, const cl::Buffer& output) {
  const uint32_t items = run.spec.items_per_work_item;
  const bool unguarded = steps && (run.spec.output == OutputStage::bands ||
                                   (run.spec.output == OutputStage::points && run.spec.on_cpu));
  const size_t group = ClContext::launch_multiple(run.size_of(kernel)) * items;
  const cl_uint split =
      unguarded ? slice.end - static_cast<cl_uint>(slice.count() % group) : slice.begin;
  const auto show = [&](std::string_view function, const Slice& part) {
    if (part.count() == 0) return;
    launch_frame(run, kernel, function, divide_up(part.count(), items), part, slice.begin, input,
                 output);
  };
  show(input.pull == 0 && run.wells.empty() ? "step_whole_groups_idle" : "step_whole_groups",
       {slice.chunk, slice.begin, split});
  show(steps ? "step_particles" : "redraw_particles", {slice.chunk, split, slice.end});
}

void launch_bands(Simulation& run, std::string_view kernel, bool steps, const FrameInput& input,
                  const cl::Buffer& pixels) {
  const std::vector<Slice> slices = output_slices(run);
  const uint64_t most = slices.front().count();
  const cl::Buffer& fragments =
      ParticleState::sized(run.state->fragments, run.context, most * sizeof(cl_uint));
  const cl::Buffer& spans = ParticleState::sized(run.state->spans, run.context,
                                                 divide_up(most, band_block) * sizeof(cl_uint2));
  const auto bands = static_cast<cl_uint>(band_count(run.context.device.facts));
  for (const Slice& slice : slices) {
    show_slice(run, kernel, steps, slice, input, fragments);
    if (!input.shown) continue;
    run.launch("bounds", divide_up(slice.count(), band_block), fragments, slice.count(), spans);
    run.launch("gather", bands, fragments, slice.count(), spans, pixels,
               static_cast<cl_uint>(run.picture.pixels()), bands,
               static_cast<cl_uint>(&slice == slices.data()));
  }
}

void launch_pixels_or_points(Simulation& run, std::string_view kernel, bool steps,
                             const FrameInput& input, Outputs outputs) {
  const OutputStage stage = run.spec.output;
  if (stage == OutputStage::bands)
    return launch_bands(run, kernel, steps, input, run.canvas(input.channel));
  if (stage == OutputStage::atomics)
    run.launch("clear", run.picture.pixels(), run.canvas(input.channel),
               static_cast<cl_uint>(run.picture.pixels()));
  const std::vector<Slice> slices = output_slices(run);
  for (size_t i = 0; i < slices.size(); ++i)
    show_slice(run, kernel, steps, slices[i], input,
               stage == OutputStage::points ? outputs[i] : run.canvas(input.channel));
}

void pick_sparks(Simulation& run, const FrameInput& input, const cl::Buffer& streaks) {
  // Where there are many, each is smaller.
  const double radius =
      run.style.spark_metres * std::pow(2048.0 / std::max(run.sparks(), 1024U), 0.3);
  const bool above_floor = input.camera().s[1] > 0;
  const cl_float8 lens{{input.focal_pixels, input.focal_pixels / input.pixels_per_metre,
                        static_cast<float>(radius),
                        static_cast<float>(run.streak_steps * run.step_seconds()), input.gain,
                        above_floor ? 0.4F : 0}};
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  launch_frame(run, "sparks", "", run.streaks(), {&chunk, 0, chunk.count}, 0, input,
               cl_uint{run.sparks()}, cl_uint{run.streaks()}, lens, streaks);
}

}  // namespace

Schedule::Schedule(const Simulation& run) {
  // With no rebirth there is one cohort, whose age stays 0.
  const auto steps = run.scene().is_job || !run.spec.has_rebirth
                         ? 1
                         : static_cast<cl_uint>(run.parameter_or("lifetime", 0));
  lifetime = steps > 0 ? steps : 2048;
  turn = steps > 0 ? static_cast<cl_uint>(run.step_number % steps) : 0;
  phase_step = (uint64_t{lifetime} << phase_bits) / run.count;
}

Scene with_output_stage(Scene scene) {
  scene.kernels.insert(scene.kernels.end(),
                       {{.name = "clear",
                         .help = "Zeroes the pixels that splat adds to.",
                         .function = "clear_pixels",
                         .editable = false},
                        {.name = "bounds",
                         .help = "Finds which pixels each block of particles touches.",
                         .function = "bound_blocks",
                         .editable = false},
                        {.name = "gather",
                         .help = "Adds up each band of pixels, without atomics.",
                         .function = "gather_bands",
                         .shape = KernelInfo::Shape::banded,
                         .editable = false},
                        {.name = "sparks",
                         .help = "Picks the few particles that are also drawn as streaks.",
                         .function = "pick_sparks",
                         .gpu_local_size = 64,
                         .shape = KernelInfo::Shape::unswept},
                        glow_kernel,
                        compose_kernel,
                        haze_kernel,
                        sunlight_kernel,
                        veil_kernel});
  scene.experiments.insert(scene.experiments.end(),
                           {{"gather", Experiment::Part::arithmetic, "GATHER_WITHOUT_ARITHMETIC"},
                            {"gather", Experiment::Part::memory, "GATHER_WITHOUT_MEMORY"}});
  return scene;
}

std::vector<size_t> stage_output_bytes(const Simulation& run) {
  std::vector<size_t> sizes;
  if (run.spec.output == OutputStage::points) {
    for (const Slice& slice : output_slices(run)) sizes.push_back(slice.count() * vertex_bytes);
  } else {
    sizes.push_back(run.picture.pixels() * sizeof(cl_uint));
  }
  if (run.sparks() > 0) sizes.push_back(run.streaks() * streak_bytes);
  return sizes;
}

void launch_stage(Simulation& run, std::string_view kernel, bool steps, const FrameInput& input,
                  Outputs outputs) {
  if (run.spec.is_shadowed) cast_shadows(run, steps, input);
  if (steps || input.shown) launch_pixels_or_points(run, kernel, steps, input, outputs);
  if (!input.shown) return;
  for (FrameInput pass = input; run.effects.is_coloured && ++pass.channel < 3;)
    launch_pixels_or_points(run, kernel, false, pass, outputs);
  if (run.sparks() > 0) pick_sparks(run, input, outputs.back());
  if (run.finisher) finish_picture(run, input, outputs);
}

std::vector<KernelWork> stage_work(const Simulation& run, std::string_view kernel) {
  const ProgramSpec& spec = run.spec;
  const uint64_t count = run.count;
  const uint64_t passes = run.effects.is_coloured ? 3 : 1;
  const uint64_t pixels_size = run.picture.pixels() * pixel_bytes;
  const uint64_t fragments_size = count * sizeof(cl_uint);
  constexpr uint64_t lead_flops = 6;
  constexpr uint64_t projection_flops = 23;

  // Splatted pixels are left out of the bytes: how many are touched depends on the view.
  uint64_t bytes = count * (spec.layout == StateLayout::compact ? 16 : sizeof(Particle));
  if (spec.output == OutputStage::points) bytes += count * vertex_bytes;
  if (spec.output == OutputStage::bands) bytes += fragments_size;
  std::vector<KernelWork> kernels{
      {{bytes, count * (lead_flops + (spec.output == OutputStage::points ? 0 : projection_flops)),
        bytes},
       kernel}};
  if (spec.output == OutputStage::atomics)
    kernels.push_back({{passes * pixels_size, 0, pixels_size}, "clear"});
  if (spec.output == OutputStage::bands) {
    kernels.push_back({{passes * fragments_size, 0, fragments_size}, "bounds"});
    kernels.push_back({{std::nullopt, 0}, "gather"});
  }
  std::ranges::copy(shadow_work(run), std::back_inserter(kernels));
  if (run.sparks() > 0) kernels.push_back({{}, "sparks"});
  if (run.finisher) kernels.insert(kernels.end(), {{{}, "glow"}, {{}, "compose"}});
  return kernels;
}

}  // namespace embers
