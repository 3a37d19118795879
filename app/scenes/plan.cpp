#include "scenes/plan.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "scenes/dynamics.hpp"
#include "scenes/output_stage.hpp"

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

}  // namespace

uint64_t resolve_particles(const Settings& settings, const DeviceFacts& device) {
  const Scene& scene = find_scene(settings.scene);
  if (settings.particles) return *settings.particles;
  if (device.type == DeviceType::cpu) return scene.cpu_particles;
  return device.integrated || device.compute_units < 24 ? scene.integrated_particles
                                                        : scene.gpu_particles;
}

ProgramSpec plan_program(const Settings& settings, const Device& device, Renderer renderer) {
  const uint64_t particles = resolve_particles(settings, device.facts);
  ProgramSpec spec;
  spec.scene = &find_scene(settings.scene);
  spec.users_file = settings.kernel;
  spec.output = output_stage(settings, device.facts, renderer);
  spec.layout = settings.state;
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
  spec.may_saturate = spec.output != OutputStage::points && particles > pixel_ceiling;
  spec.build = settings.build;
  spec.options = settings.build_options;
  const std::vector<double> values = spec.scene->parameter_values(settings);
  for (size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = spec.scene->parameters[i];
    if (parameter.cost == Parameter::Cost::rebuild) spec.fixed.emplace(parameter.name, values[i]);
  }
  spec.scene->dynamics->plan(spec, settings, device.facts, particles);
  return spec;
}

void choose_local_sizes(Simulation& simulation, const Settings& settings,
                        std::map<Timing, size_t> tuned) {
  size_t untuned = simulation.dynamics().usual_local_size(simulation.program->spec);
  for (const cl::Kernel& kernel : simulation.program->tuned_kernels)
    untuned = simulation.context.safe_local_size(kernel, untuned);
  const Timing main = simulation.program->main_row;
  simulation.local_size =
      settings.local_size.value_or(tuned.contains(main) ? tuned[main] : untuned);
  tuned.erase(main);
  for (const TimingInfo& kernel : kernel_timings) {
    const auto asked = settings.helper_local_sizes.find(kernel.key);
    if (asked != settings.helper_local_sizes.end()) tuned[kernel.id] = asked->second;
  }
  simulation.helper_sizes = std::move(tuned);
}

uint64_t bytes_per_particle(const ProgramSpec& spec) {
  const auto [stored, scratch] = spec.scene->dynamics->footprint(spec.layout);
  return stored + scratch + (spec.output == OutputStage::points ? vertex_bytes : 0);
}

// A GPU keeps some memory for its driver and the display. A CPU's is shared with everything else,
// and with the second copy of the vertices that some interop paths need.
uint64_t usable_bytes(const DeviceFacts& device) {
  if (device.type == DeviceType::cpu) return device.memory_bytes / 3 * 2;
  return device.memory_bytes - std::min(device.memory_bytes / 8, 2 * gibi);
}

uint64_t most_particles(const Settings& settings, const DeviceFacts& device) {
  const bool full = settings.state == StateLayout::full ||
                    (settings.kernel && settings.state == StateLayout::automatic);
  const ProgramSpec spec{
      .scene = &find_scene(settings.scene),
      .layout = full ? StateLayout::full : StateLayout::compact,
      .output = settings.renderer == Renderer::points ? OutputStage::points : OutputStage::atomics};
  return std::min(usable_bytes(device) / bytes_per_particle(spec),
                  spec.scene->dynamics->most_particles(device));
}

void require_room(uint64_t particles, const ProgramSpec& spec, const DeviceFacts& device) {
  if (const uint64_t limit = spec.scene->dynamics->most_particles(device); particles > limit) {
    throw InputError("{} {} would keep {} busy for many seconds a frame. It takes at most {}.",
                     format_count(particles), spec.scene->noun, device.name, format_count(limit));
  }
  const uint64_t most = usable_bytes(device) / bytes_per_particle(spec);
  if (particles <= most) return;
  const uint64_t most_compact = most_particles({.scene = std::string(spec.scene->name)}, device);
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

}  // namespace embers
