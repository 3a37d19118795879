#include "support/rig.hpp"

#include <fmt/core.h>

#include "interop/device_choice.hpp"
#include "render/camera.hpp"

namespace embers::test {
namespace {

ClContext best_device() {
  const std::vector<Device> devices = list_devices();
  return ClContext(devices[choose_device(facts_of(devices), "", {})]);
}

}  // namespace

Rig::Rig(const RigSpec& spec) : simulation{best_device()} {
  const ClContext& context = simulation.context;
  simulation.program = std::make_shared<ParticleProgram>(
      context,
      ProgramSpec{.scene = &fountain_scene,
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
                  .whole_groups = spec.output == OutputStage::points &&
                                  context.device.facts.type == DeviceType::cpu,
                  .build = spec.build});
  simulation.state =
      std::make_shared<ParticleState>(context, spec.particles, spec.layout, spec.chunk_limit);
  simulation.state->step_number = spec.first_step;
  simulation.parameters = fountain_scene.parameter_values(spec.settings);
  simulation.seed = spec.settings.seed;
  simulation.local_size = spec.local_size;
  simulation.picture = spec.picture;
  simulation.populate();
  for (const size_t bytes : simulation.output_bytes()) {
    std::vector<uint8_t> poison(bytes, 0xAB);  // so that an unwritten word shows
    outputs.emplace_back(context.handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes,
                         poison.data());
  }
  look_from(fountain_scene.camera);
}

void Rig::step(int steps) {
  for (int n = 0; n < steps; ++n) simulation.enqueue(input, outputs);
  simulation.context.queue.finish();
}

void Rig::look_from(const CameraPose& pose) {
  input.projection = Camera(pose, simulation.picture).projection_rows();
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
