#include "demo/scenes/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "demo/scenes/declarations.hpp"
#include "demo/scenes/optics.hpp"
#include "demo/scenes/output_stage.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

constexpr uint64_t most_full_state_particles = 32 * mebi;

// Below this, clearing and scanning a tile costs more than its few particles save.
constexpr uint32_t min_tiled_items = 8;

uint32_t automatic_items(uint64_t particles, OutputStage output) {
  if (output != OutputStage::atomics || particles <= 8 * mebi) return 1;
  // Longer runs share more pixels, but cover more of them than the tile holds unless the count is
  // high.
  return static_cast<uint32_t>(
      std::clamp<uint64_t>(std::bit_floor(particles / (16 * mebi)), min_tiled_items, 64));
}

// Odd, so that a column of pixels spreads over the banks of local memory. A larger tile measures
// slower, because fewer work-groups then fit a compute unit.
uint32_t tile_side(const DeviceFacts& device) {
  for (const uint32_t side : {89, 63}) {
    if (side * side * sizeof(cl_uint) + 64 <= device.local_memory_bytes) return side;
  }
  return 0;
}

OutputStage output_stage(const Settings& settings, const DeviceFacts& device, Renderer renderer) {
  if (renderer == Renderer::points) return OutputStage::points;
  const bool fragments_fit = settings.size.pixels() < 16 * mebi - 1;  // 24 bits name the pixel
  return device.type == DeviceType::cpu && fragments_fit ? OutputStage::bands
                                                         : OutputStage::atomics;
}

uint64_t own_limit(const Scene& scene, const Settings& settings, const DeviceFacts& device) {
  return scene.most_particles != nullptr ? scene.most_particles(scene, settings, device)
                                         : max_particles;
}

void require_room(uint64_t particles, const ProgramSpec& spec, Settings settings,
                  const DeviceFacts& device) {
  const Scene& scene = *spec.scene;
  if (const uint64_t limit = own_limit(scene, settings, device); particles > limit) {
    find_field("set").parse(settings, scene.way_past_most);
    const uint64_t lifted = own_limit(scene, settings, device);
    throw InputError("{} {} would keep {} busy for many seconds a frame. It takes at most {}{}.",
                     format_count(particles), scene.noun, device.name, format_count(limit),
                     lifted > limit ? fmt::format(", or {} with --set {}", format_count(lifted),
                                                  scene.way_past_most)
                                    : "");
  }
  const uint64_t most = usable_bytes(device) / bytes_per_particle(spec);
  if (particles <= most) return;
  const uint64_t most_compact = most_particles(*spec.scene, {}, device);
  const auto tidy = [](uint64_t count) {
    return format_count(count > mebi ? count / mebi * mebi : count);
  };
  throw InputError(
      "{} particles need {}, and {} has room for {}. At most {} fit{}.", format_count(particles),
      format_bytes(particles * bytes_per_particle(spec)), device.name,
      format_bytes(usable_bytes(device)), tidy(most),
      most < most_compact
          ? fmt::format(", or {} with --state compact --renderer splat", tidy(most_compact))
          : "");
}

uint64_t usual_particles(const Scene& scene, const Settings& settings, const DeviceFacts& device) {
  if (device.type == DeviceType::cpu) return scene.cpu_particles;
  if (device.is_small_gpu()) return scene.integrated_particles;
  // A large GPU moves the usual count in a sliver of the frame, which hides the local size. The
  // cost of the user's own kernel is not known.
  if (!settings.is_live || settings.kernel) return scene.gpu_particles;
  // Memory stands in for bandwidth, which OpenCL does not tell.
  const double share = std::min({device.standard_units() / 128.0,
                                 static_cast<double>(device.memory_bytes) / (64.0 * gibi), 1.0});
  return std::max(
      scene.gpu_particles,
      std::bit_floor(static_cast<uint64_t>(share * static_cast<double>(scene.live_particles))));
}

// The user's own choice wins over the kernel's file, and that over the preset.
void choose_looks(Simulation& run, const Settings& settings) {
  const Scene& scene = run.scene();
  const Preset preset = scene.preset(settings.preset);
  const Declarations declared = declarations_of(settings.kernel.get(), scene.is_job);
  run.home = declared.settings.camera.value_or(preset.camera.value_or(scene.camera));
  run.style = scene.style;
  run.style.has_floor = declared.has_floor.value_or(scene.style.has_floor);
  run.style.light_m2 *= std::exp2(declared.settings.exposure_stops);
  run.style.glow *= declared.settings.glow;
  run.effects = effects_of(scene, settings, run.count);
  run.is_restyled = true;
  run.palette = declared.palette;
  if (run.palette.empty())
    run.palette = parse_palette(preset.palette.empty() ? scene.style.palette : preset.palette);
  if (!settings.palette.empty()) run.palette = parse_palette(settings.palette);
  const uint32_t sparks = run.spec.on_cpu ? 768 : 12288;
  // A streak needs a velocity, and takes its colour from the palette.
  const bool has_sparks = !scene.draws_solids && !scene.is_job && !run.effects.is_coloured;
  run.most_sparks = settings.streaks > 0 && has_sparks ? sparks : 0;
  run.streak_steps = settings.streaks * run.style.streak_steps;
}

}  // namespace

void choose_local_sizes(Simulation& run, const Settings& settings, const TunedSizes& tuned) {
  run.local_sizes.assign(run.scene().kernels.size(), 1);
  for (const KernelWork& work : run.kernels(true)) {
    const size_t row = run.scene().kernel_index(work.name);
    if (work.is_banded) continue;
    size_t size = run.usual_local_size(row);
    if (const auto winner = tuned.find(work.name); winner != tuned.end()) size = winner->second;
    if (const auto asked = settings.named_local_sizes.find(work.name);
        asked != settings.named_local_sizes.end())
      size = asked->second.value_or(size);
    run.local_sizes[row] = row == 0 ? settings.local_size.value_or(size) : size;
  }
}

uint64_t resolve_particles(const Scene& scene, const Settings& settings,
                           const DeviceFacts& device) {
  if (settings.particles) return *settings.particles;
  const uint64_t usual = usual_particles(scene, settings, device);
  return scene.revised_particles != nullptr ? scene.revised_particles(scene, settings, usual)
                                            : usual;
}

ProgramSpec plan_program(const Scene& scene, const Settings& settings, const Device& device,
                         Renderer renderer) {
  if (scene.is_job && settings.particles)
    throw InputError("a job's count follows from its arguments. Change those in its place.");
  const uint64_t particles = resolve_particles(scene, settings, device.facts);
  const Effects effects = effects_of(scene, settings, particles);
  if (settings.renderer == Renderer::points && effects.any()) {
    const Preset preset = scene.preset(settings.preset);
    throw InputError(
        "{}. Choose the renderer splat or auto.",
        preset.effects.any()
            ? fmt::format("the preset {} has shadows, which points cannot show", preset.name)
            : "points have no trails, no point size, no shadow, no aperture and no colour of their "
              "own");
  }
  if (scene.stored_bytes > 0 && settings.state == StateLayout::compact)
    throw InputError("{} has no compact state. Choose full or auto.", scene.name);
  if ((scene.draws_solids || scene.draws_picture) && settings.renderer == Renderer::points)
    throw InputError("{} draws {}, not points. Choose the renderer splat or auto.", scene.name,
                     scene.noun);
  ProgramSpec spec{
      &scene, settings.kernel, scene.stored_bytes > 0 ? StateLayout::full : settings.state,
      scene.draws_solids ? OutputStage::solids : output_stage(settings, device.facts, renderer)};
  const Declarations declared = declarations_of(settings.kernel.get(), scene.is_job);
  spec.job = settings.job;
  spec.spares = declared.spares;
  spec.colour = declared.colour;
  spec.has_picture = !declared.picture.empty();
  spec.has_rebirth = declared.has_rebirth;
  for (const auto& [word, is_used] : {std::pair{"spares", spec.spares > 0},
                                      {"colour", !spec.colour.empty()},
                                      {"picture", spec.has_picture},
                                      {"rebirth", !spec.has_rebirth}}) {
    if (is_used && !scene.steady)
      throw InputError("{}: @{} is for fountain and flow. Leave it out in {}.",
                       settings.kernel->name(), word, scene.name);
  }
  if (spec.spares > 0 && spec.layout == StateLayout::compact)
    throw InputError("compact state has no room for @spares. Choose full or auto.");
  // Nothing says that the user's particles keep to the range of compact state.
  if (spec.layout == StateLayout::automatic && spec.users_file) spec.layout = StateLayout::full;
  if (spec.layout == StateLayout::automatic) {
    // CPUs are bound by arithmetic, which packing adds to, so they pack only to make room.
    const uint64_t most_full =
        device.facts.type == DeviceType::cpu ? UINT64_MAX : most_full_state_particles;
    spec.layout = StateLayout::full;
    if (particles > std::min(most_full, usable_bytes(device.facts) / bytes_per_particle(spec)))
      spec.layout = StateLayout::compact;
  }

  spec.items_per_work_item =
      settings.items_per_work_item.value_or(automatic_items(particles, spec.output));
  if (spec.output == OutputStage::atomics) {
    spec.tile_side = spec.items_per_work_item >= min_tiled_items ? tile_side(device.facts) : 0;
    spec.wide_atomics = device.has_extension("cl_khr_int64_base_atomics") &&
                        device.handle.getInfo<CL_DEVICE_ENDIAN_LITTLE>() == CL_TRUE;
  }
  spec.on_cpu = device.facts.type == DeviceType::cpu;
  spec.is_coloured = effects.is_coloured;
  spec.is_shadowed = effects.shadow > 0;
  spec.is_defocused = effects.aperture > 0;
  spec.may_saturate =
      spec.output != OutputStage::points && particles * full_weight(spec) > pixel_ceiling;
  spec.build = settings.build;
  spec.options = settings.build_options;
  const std::vector<double> values = spec.scene->parameter_values(settings);
  for (size_t i = 0; i < scene.parameters.size(); ++i) {
    const Parameter& parameter = spec.scene->parameters[i];
    if (parameter.cost == Parameter::Cost::rebuild) spec.fixed.emplace(parameter.name, values[i]);
  }
  if (scene.plan != nullptr) scene.plan(spec, settings, particles);
  require_room(particles, spec, settings, device.facts);
  return spec;
}

std::unique_ptr<Simulation> assemble(const ClContext& context, const ProgramSpec& spec,
                                     const Settings& settings, const Simulation* earlier,
                                     const TunedSizes& tuned) {
  const bool same_scene = earlier != nullptr && earlier->scene().name == spec.scene->name;
  const bool same_queue = same_scene && earlier->context.queue() == context.queue();
  std::unique_ptr<Simulation> next = same_scene ? earlier->clone() : spec.scene->make(context);
  if (!same_queue) next->context = ClContext(context);
  next->spec = spec;
  next->count = resolve_particles(*spec.scene, settings, context.device.facts);
  next->parameters = spec.scene->parameter_values(settings, next->count);
  next->wells = settings.wells;
  next->seed = settings.seed;
  next->picture = settings.size;
  choose_looks(*next, settings);
  const bool same_program = same_queue && earlier->spec == spec;
  next->build(same_queue ? earlier : nullptr, earlier);
  if (!same_queue || stored_bytes(earlier->spec) != stored_bytes(spec) ||
      !next->starts_like(*earlier) || next->scratch_bytes() != earlier->scratch_bytes())
    next->state.reset();

  choose_local_sizes(*next, settings, tuned);
  try {
    if (!same_program || next->local_sizes != earlier->local_sizes) next->try_local_sizes();
  } catch (const InputError&) {
    choose_local_sizes(*next, settings, {});  // the winners may be another build's
    next->try_local_sizes();
  }
  return next;
}

std::vector<Refusal> refusals_of(const Simulation& run, const Settings& settings) {
  std::vector<Refusal> refusals{
      {"state", "compact"}, {"renderer", "points"}, {"items_per_work_item", "2"}};
  for (Refusal& refusal : refusals) {
    Settings changed = settings;
    find_field(refusal.key).parse(changed, refusal.value);
    const bool points = changed.renderer == Renderer::points;
    try {
      plan_program(run.scene(), changed, run.context.device,
                   points ? Renderer::points : Renderer::splat);
    } catch (const InputError& error) {
      refusal.reason = error.what();
    }
  }
  std::erase_if(refusals, [](const Refusal& refusal) { return refusal.reason.empty(); });
  return refusals;
}

uint64_t bytes_per_particle(const ProgramSpec& spec) {
  return stored_bytes(spec) + spec.scene->scratch_bytes +
         (spec.output == OutputStage::points ? vertex_bytes : 0);
}

// A GPU keeps some memory for its driver and the display. A CPU's is shared with everything else,
// and with the second copy of the vertices that some interop paths need. So is an integrated GPU's,
// which may report all of the host's.
uint64_t usable_bytes(const DeviceFacts& device) {
  if (device.type == DeviceType::cpu) return device.memory_bytes / 3 * 2;
  if (device.integrated) return device.memory_bytes / 2;
  return device.memory_bytes - std::min(device.memory_bytes / 8, 2 * gibi);
}

uint64_t most_particles(const Scene& scene, const Settings& settings, const DeviceFacts& device) {
  const bool full = settings.state == StateLayout::full ||
                    (settings.kernel && settings.state == StateLayout::automatic);
  const ProgramSpec spec{
      .scene = &scene,
      .layout = full ? StateLayout::full : StateLayout::compact,
      .output = settings.renderer == Renderer::points ? OutputStage::points : OutputStage::atomics};
  return std::min(usable_bytes(device) / bytes_per_particle(spec),
                  own_limit(scene, settings, device));
}

}  // namespace embers
