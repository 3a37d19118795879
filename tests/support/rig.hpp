// A simulation with plain OpenCL buffers for its output, so that kernels are tested without GL.
#pragma once

#include <optional>

#include "demo/scenes/simulation.hpp"

namespace embers::test {

struct RigSpec {
  uint64_t particles = 1000;
  OutputStage output = OutputStage::points;
  StateLayout layout = StateLayout::full;
  size_t local_size = 64;
  uint32_t items = 1;
  uint32_t tile_side = 0;
  bool wide_atomics = true;
  Build build = Build::release;
  uint64_t chunk_limit = ParticleState::max_chunk_particles;
  uint64_t first_step = 0;
  Size picture{320, 180};
  std::string scene_source;  // empty is the scene's own
  Settings settings;         // for the scene, the seed and the parameters
  bool sparks = false;
  std::optional<bool> as_on_cpu;  // to run the kernels meant for another kind of device
};

inline const Scene& scene_named(std::string_view name) {
  return find_scene(built_in_scenes(), name);
}

struct Pixel {
  uint32_t count = 0;
  uint32_t heat = 0;
};

struct Rig {
  explicit Rig(const RigSpec& spec);

  // A fresh start with the same program.
  void refill(uint64_t particles, size_t local_size, uint64_t first_step = 0,
              uint64_t chunk_limit = ParticleState::max_chunk_particles);
  void step(int steps = 1);
  Launches run_alone(std::string_view kernel) const {
    return simulation.run_alone(kernel, input, outputs);
  }
  void set_local_size(std::string_view kernel, size_t size);
  void look_from(const CameraPose& pose);

  std::vector<Particle> particles() const { return simulation.read(0, simulation.count); }
  double reading(std::string_view key) const;
  std::vector<Pixel> pixels() const { return canvas<Pixel>(); }
  std::vector<std::array<float, 4>> vertices() const { return output<std::array<float, 4>>(); }

  template <class Element>
  std::vector<Element> canvas() const {
    return simulation.context.read<Element>(simulation.canvas(),
                                            simulation.canvas_bytes() / sizeof(Element));
  }

  template <class Element>
  std::vector<Element> output() const {
    std::vector<Element> all;
    for (const cl::Buffer& buffer : outputs) {
      const size_t bytes = buffer.getInfo<CL_MEM_SIZE>();
      const size_t end = all.size();
      all.resize(end + bytes / sizeof(Element));
      simulation.context.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, &all[end]);
    }
    return all;
  }

  std::unique_ptr<Simulation> owned;
  Simulation& simulation = *owned;
  FrameInput input;
  std::vector<cl::Buffer> outputs;
};

// A scene from the bodies of its three functions, over `birth`, `p` and `age`.
std::string scene_of(const std::string& spawn, const std::string& advance = "",
                     const std::string& heat = "1.0f");

}  // namespace embers::test
