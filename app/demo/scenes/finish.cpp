#include "demo/scenes/finish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "demo/scenes/denoise.hpp"
#include "demo/scenes/optics.hpp"
#include "demo/settings/glow.hpp"

namespace embers {
namespace {

// A CPU gets a coarser glow, whose blocks are as wide as its vectors.
int glow_shrink(const Simulation& run) { return run.spec.on_cpu ? 8 : 4; }

// Of dark pixels around the light, so that no tap of the widest point needs a guard.
constexpr int light_margin = 16;

// How much of the last picture's light is left. A paused scene keeps its trails until its look
// changes.
float kept_light(Simulation& run, const FrameInput& input) {
  const bool is_restyled = std::exchange(run.is_restyled, false);
  const uint64_t steps = run.step_number - std::exchange(run.state->lights_step, run.step_number);
  if (run.effects.trail_seconds == 0 || (is_restyled && !input.moving && input.lead_steps == 0))
    return 0;
  return static_cast<float>(
      std::pow(0.002, static_cast<double>(steps) * frame_seconds / run.effects.trail_seconds));
}

// From the canvas to each pixel's light, with its effects.
const cl::Buffer& develop(Simulation& run, const FrameInput& input, cl_int4 size) {
  ParticleState& state = *run.state;
  const int stride = size.s[2] * glow_shrink(run) + 2 * light_margin;
  const size_t bytes = 3 * sizeof(float) * stride * (run.picture.height + 2 * light_margin);
  if (std::exchange(state.lights_size, run.picture) != run.picture) state.lights = {};
  const auto light = [&](size_t which) -> const cl::Buffer& {
    cl::Buffer& buffer = state.lights.at(which);
    if (buffer() == nullptr)
      run.context.fill(ParticleState::sized(buffer, run.context, bytes), 0.0F, 0, bytes);
    return buffer;
  };
  const uint64_t items = static_cast<uint64_t>(size.s[2]) * run.picture.height;
  const bool is_wide = run.effects.point_size > 1;
  const float kept = kept_light(run, input);
  const size_t last = run.effects.is_coloured ? 2 : 0;
  run.launch_as("glow", "develop", items, size, run.palette_lanes(0), run.palette_lanes(1),
                run.palette_lanes(2), is_wide ? 0.0F : kept, run.canvas(), run.canvas(last / 2),
                run.canvas(last), light(is_wide ? 0 : 2));
  if (!is_wide) return light(2);
  // A Gaussian, whose first tap off the centre has this share of its height.
  const auto fall =
      static_cast<float>(std::exp2(-4 / (run.effects.point_size * run.effects.point_size)));
  const auto reach = static_cast<cl_int>(std::ceil(run.effects.point_size));
  run.launch_as("glow", "widen", items, size, cl_int{1}, reach, fall, 0.0F, light(0), light(1));
  run.launch_as("glow", "widen", items, size, cl_int{stride}, reach, fall, kept, light(1),
                light(2));
  return light(2);
}

}  // namespace

void provide_finisher(Simulation& run, const Simulation* earlier) {
  run.finisher = nullptr;
  if (!(run.spec.is_seen || run.spec.is_shadowed) || run.spec.output == OutputStage::points ||
      run.spec.output == OutputStage::solids)
    return;
  if (earlier != nullptr && earlier->context.queue() == run.context.queue() &&
      earlier->effects.are_developed() == run.effects.are_developed() &&
      earlier->effects.is_denoised == run.effects.is_denoised &&
      earlier->spec.is_shadowed == run.spec.is_shadowed &&
      earlier->effects.is_coloured == run.effects.is_coloured)
    run.finisher = earlier->finisher;
  if (run.finisher) return;
  std::string source = fmt::format(
      "#define SHRINK {}\n#define DEVELOPED {:d}\n#define COLOURED {:d}\n#define SHADOWED "
      "{:d}\n#define DENOISED {:d}\n#define MARGIN {}\n{}{}{}",
      glow_shrink(run), run.effects.are_developed(), run.effects.is_coloured, run.spec.is_shadowed,
      run.effects.is_denoised, light_margin, kernel_source("kernels/picture.cl"),
      kernel_source("kernels/output/sums.cl"), kernel_source("kernels/output/finish.cl"));
  if (run.effects.are_developed()) source += kernel_source("kernels/output/develop.cl");
  if (run.spec.is_shadowed) source += kernel_source("kernels/output/shadow.cl");
  if (run.draws_streaks()) source += kernel_source("kernels/output/streaks.cl");
  run.finisher = std::make_shared<Launcher>(build_program(run.context, source));
}

void finish_picture(Simulation& run, const FrameInput& input, Outputs outputs) {
  std::vector<cl_int4> levels;
  int texels = 0;
  for (const Size level : glow_levels(run.picture, glow_shrink(run))) {
    levels.push_back({{texels, level.width, level.height, 0}});
    texels += level.width * level.height;
  }
  const cl::Buffer& glow =
      ParticleState::sized(run.state->glow, run.context, texels * sizeof(cl_float4));
  const auto texels_in = [&](size_t level) { return levels[level].s[1] * levels[level].s[2]; };
  const cl_int4 size{{run.picture.width, run.picture.height, levels[0].s[1], levels[0].s[2]}};
  const cl_float8 reds = run.palette_lanes(0);
  const cl_float8 greens = run.palette_lanes(1);
  const cl_float8 blues = run.palette_lanes(2);
  const auto gain = static_cast<float>(input.gain * shadow_gain(run) *
                                       run.style.light_of_each(run.count, input.pixels_per_metre));

  if (!run.effects.are_developed()) run.state->lights = {};
  const cl::Buffer& canvas = run.effects.are_developed() ? develop(run, input, size) : run.canvas();
  run.launch("glow", texels_in(0), size, reds, greens, blues, gain, canvas, glow);
  const auto blur = [&](size_t from, size_t to, float kept) {
    run.launch_as("glow", "blur_glow", texels_in(to), levels[from], levels[to], kept, glow);
  };
  for (size_t level = 1; level < levels.size(); ++level) blur(level - 1, level, 0);
  for (size_t level = levels.size() - 1; level > 1; --level) blur(level, level - 1, 0.4F);
  const auto [red, green, blue] =
      run.style.has_floor ? floor_light(run.palette) : std::array<float, 3>{};
  // The sun comes out as the shadows deepen. Glow would fill them in.
  const double sunny = run.style.shines ? 0 : std::min(run.effects.shadow / 4, 1.0);
  const double glowing = run.style.glow * (1 - 0.7 * sunny);
  const cl_float4 lamp{{red, green, blue, input.glow * static_cast<float>(glowing)}};
  const VeilCells cells(run);
  run.launch_as("glow", "lay_backdrop", texels_in(0), size, levels[1], input.camera(), lamp,
                cl_int4{{0, cells.count.width, cells.count.height, 0}}, 1 / cells.pixels,
                run.style.has_floor ? static_cast<float>(sunny) : 0.0F, run.state->veiled_backdrop,
                glow);

  const int blocks = size.s[2];
  const int run_length = run.spec.on_cpu ? blocks : 1;
  const cl_float2 blend = prepare_means(run, input, blocks * glow_shrink(run));
  run.launch("compose", static_cast<uint64_t>(blocks / run_length) * run.picture.height, size,
             run_length, input.hidden_columns, reds, greens, blues, gain, canvas, glow, blend,
             run.state->means.sums, outputs[0]);
  if (!run.draws_streaks() || run.streaks() == 0) return;
  run.launch_as("compose", "draw_streaks", divide_up(run.picture.height, 8), size, reds, greens,
                blues, cl_uint{run.streaks()}, outputs.back(), outputs[0]);
}

Coverage coverage_of(const Simulation& run) {
  Coverage coverage;
  const cl::Buffer& canvas = run.state->canvases.front();
  if (canvas() == nullptr) return coverage;
  const std::vector<cl_uint> words =
      run.context.read<cl_uint>(canvas, canvas.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint));
  if (run.spec.output != OutputStage::solids) {
    for (size_t i = 0; i < words.size(); i += 2) coverage.add_pixel(words[i]);
    return coverage;
  }
  // As kernels/grid/plot.cl leaves it: an empty pixel's top byte is full, and the last word counts
  // down.
  const auto lit = std::count_if(words.begin(), words.end() - 1,
                                 [](cl_uint word) { return word >> 24 != 0xff; });
  return {run.count - (CL_UINT_MAX - words.back()), static_cast<uint64_t>(lit)};
}

}  // namespace embers
