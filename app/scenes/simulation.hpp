#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "scenes/particle_program.hpp"
#include "scenes/particle_state.hpp"

#include <map>

namespace embers {

struct Particle {
  std::array<float, 3> position;
  std::array<float, 3> velocity;
  bool operator==(const Particle&) const = default;
};

struct StepInput {
  bool moving = true;  // false only redraws
  // Rows that take (x, y, z, 1) to column * depth, row * depth and depth.
  std::array<std::array<float, 4>, 3> projection{};
  std::array<float, 3> ray_origin{};
  std::array<float, 3> ray_direction{};
  float pull = 0;
};

struct Launch {
  Timing kernel;
  cl::Event event;
};

// A program, the particles it moves, and how it is launched. Copies share the device's objects, so
// a change can be tried on a copy and dropped if it fails.
struct Simulation {
  static constexpr uint64_t vertex_bytes = 16;
  static constexpr uint64_t pixel_bytes = 8;

  ClContext context;
  std::shared_ptr<ParticleProgram> program;
  std::shared_ptr<ParticleState> state;
  std::vector<double> parameters;
  uint32_t seed = 0;
  size_t local_size = driver_local_size;  // of the step
  std::map<Timing, size_t> helper_sizes;  // where they are not the program's usual one
  Size picture;

  // Enqueues the set-up of the particles, in full flow as of `state->step_number`.
  // False if the user's kernel was too slow for that, and the scene's own set up the rest.
  bool populate() const;

  // The buffers that `enqueue` writes: a list of vertex buffers, or one buffer of pixels.
  std::vector<size_t> output_bytes() const;

  // Enqueues one frame and does not wait. `outputs` must be acquired.
  std::vector<Launch> enqueue(const StepInput& input, std::span<const cl::Buffer> outputs);

  // The two halves of a frame, and a kernel with no output in the step's place, for experiments.
  std::vector<Launch> enqueue_births() const;
  std::vector<Launch> enqueue_step(const StepInput& input, std::span<const cl::Buffer> outputs);
  std::vector<Launch> enqueue_as_step(cl::Kernel& kernel, const StepInput& input) const;

  size_t helper_size(Timing kernel) const {
    return helper_sizes.contains(kernel) ? helper_sizes.at(kernel) : program->helper_local_size;
  }

  // Some drivers run sizes past the limit that they report, so there a trial launch decides. Throws
  // InputError.
  void try_local_size() const;

  std::vector<Particle> read(uint64_t first, uint64_t count) const;
  void write(uint64_t first, std::span<const Particle> particles) const;

  // What the kernels' checks found since the last call.
  std::vector<Warning> take_faults() const;

  std::vector<KernelWork> work(bool moving) const;
  double parameter(std::string_view name) const {
    return parameters.at(program->spec.scene->parameter_index(name));
  }
  uint32_t lifetime() const { return static_cast<uint32_t>(parameter("lifetime")); }

  // Between the step and the gather of the bands stage; made on first use.
  struct Scratch {
    uint64_t capacity = 0;
    cl::Buffer fragments;
    cl::Buffer spans;
  };
  Scratch scratch;
};

}  // namespace embers
