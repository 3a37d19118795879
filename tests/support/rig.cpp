#include "support/rig.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "demo/render/camera.hpp"
#include "demo/scenes/plan.hpp"
#include "demo/sharing/device_choice.hpp"

namespace embers::test {
namespace {

std::unique_ptr<Simulation> simulation_for(const RigSpec& spec) {
  const std::vector<Device> devices = list_devices();
  const ClContext context(devices[choose_device(facts_of(devices), "", {})]);
  const Scene& scene = scene_named(spec.settings.scene);
  Settings settings = spec.settings;
  settings.particles = spec.particles;
  settings.size = spec.picture;
  settings.streaks = spec.sparks ? 1 : 0;
  Device planned = context.device;
  if (spec.as_on_cpu) planned.facts.type = *spec.as_on_cpu ? DeviceType::cpu : DeviceType::gpu;
  const ProgramSpec plan = plan_program(scene, settings, planned, Renderer::splat);
  return assemble(context,
                  {.scene = &scene,
                   .users_file = spec.scene_source.empty()
                                     ? nullptr
                                     : std::make_shared<KernelFile>(KernelFile{
                                           "test.cl", spec.scene_source, spec.scene_source}),
                   .layout = spec.layout,
                   .output = spec.output,
                   .items_per_work_item = spec.items,
                   .tile_side = spec.tile_side,
                   .wide_atomics = spec.wide_atomics &&
                                   context.device.has_extension("cl_khr_int64_base_atomics"),
                   .on_cpu = planned.facts.type == DeviceType::cpu,
                   .is_shadowed = plan.is_shadowed,
                   .is_defocused = plan.is_defocused,
                   .build = spec.build,
                   .fixed = plan.fixed},
                  settings);
}

}  // namespace

Rig::Rig(const RigSpec& spec) : owned(simulation_for(spec)) {
  refill(spec.particles, spec.local_size, spec.first_step, spec.chunk_limit);
  look_from(simulation.scene().camera);
}

void Rig::set_local_size(std::string_view kernel, size_t size) {
  simulation.local_sizes.at(simulation.scene().kernel_index(kernel)) = size;
}

void Rig::refill(uint64_t particles, size_t local_size, uint64_t first_step, uint64_t chunk_limit) {
  simulation.count = particles;
  simulation.allocate(chunk_limit);
  simulation.step_number = first_step;
  simulation.local_sizes.front() = local_size;
  simulation.populate();
  if (const size_t bytes = simulation.canvas_bytes(); bytes > 0)
    simulation.context.fill(simulation.canvas(), cl_uint{0xABABABAB}, 0, bytes);
  outputs.clear();
  for (const size_t bytes : simulation.output_bytes()) {
    std::vector<uint8_t> poison(bytes, 0xAB);  // so that an unwritten word shows
    outputs.emplace_back(simulation.context.handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes,
                         poison.data());
  }
}

double Rig::reading(std::string_view key) const {
  const std::vector<Reading> readings = simulation.readings();
  return readings.at(std::ranges::find(readings, key, &Reading::key) - readings.begin()).value;
}

void Rig::step(int steps) {
  for (int n = 0; n < steps; ++n) simulation.run(input, outputs);
  simulation.context.queue.finish();
}

void Rig::look_from(const CameraPose& pose) {
  const Camera camera(pose, simulation.picture);
  input.projection = camera.projection_rows();
  input.focal_pixels = camera.focal_pixels();
  input.pixels_per_metre = camera.pixels_per_metre();
}

std::string scene_of(const std::string& spawn, const std::string& advance,
                     const std::string& heat) {
  return fmt::format(
      "Particle spawn(Birth birth, Parameters scene) {{ Particle p = {{0}}; {}; return p; }}\n"
      "Particle advance(Particle p, Parameters scene, Mouse mouse) {{ {}; return p; }}\n"
      "float heat(Particle p, float age, Parameters scene) {{ return {}; }}\n",
      spawn, advance, heat);
}

}  // namespace embers::test
