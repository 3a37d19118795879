#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "scenes/particle_program.hpp"
#include "scenes/particle_state.hpp"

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
  float focal_pixels = 0;
  std::array<float, 3> ray_origin{};
  std::array<float, 3> ray_direction{};
  float pull = 0;

  // As kernels/view.cl takes them.
  cl_float16 view() const;
  cl_float8 ray() const;
};

struct Launch : Enqueued {
  Timing kernel;
};
using Launches = std::vector<Launch>;

// A program, the particles it moves, and how it is launched. Copies share the device's objects, so
// a change can be tried on a copy and dropped if it fails.
struct Simulation {
  ClContext context;
  std::shared_ptr<ParticleProgram> program;
  std::shared_ptr<ParticleState> state;
  std::vector<double> parameters;
  std::vector<Well> wells;
  uint32_t seed = 0;
  size_t local_size = driver_local_size;  // of the main kernel
  std::map<Timing, size_t> helper_sizes;  // where they are not the program's usual one
  Size picture;

  const Scene& scene() const { return *program->spec.scene; }
  const Dynamics& dynamics() const { return *scene().dynamics; }

  // Takes the parameters, wells, seed and picture. It needs the program.
  void configure(const Settings& settings);

  // Replaces the state with room for this many particles.
  void allocate(uint64_t particles, uint64_t chunk_limit = ParticleState::max_chunk_particles);

  // Enqueues the set-up of the particles. Those of an emitter are in full flow as of
  // `state->step_number`. False if the user's kernel was too slow for that.
  bool populate() const;

  // Whether the other's particles could have come from this one's set-up.
  bool starts_like(const Simulation& other) const;

  // The buffers that `enqueue` writes: a list of vertex buffers, or one buffer of pixels.
  std::vector<size_t> output_bytes() const;

  // Enqueues one frame and does not wait. `outputs` must be acquired.
  Launches enqueue(const StepInput& input, std::span<const cl::Buffer> outputs);

  // Parts of a frame, for experiments: all that comes before the output, and the main kernel.
  Launches enqueue_motion(const StepInput& input) const;
  Launches enqueue_main(const StepInput& input, std::span<const cl::Buffer> outputs);

  size_t size_of(Timing row) const;

  // A row's kernel at the row's local size.
  template <class... Arguments>
  Launch launch(Timing row, uint64_t work_items, const Arguments&... arguments) const {
    cl::Kernel kernel = program->kernel_for(row);
    set_arguments(kernel, arguments...);
    return launch_bound(row, kernel, work_items);
  }

  // The same for a kernel whose arguments are set.
  Launch launch_bound(Timing row, const cl::Kernel& kernel, uint64_t work_items) const;

  // A kernel that runs too seldom to have a row.
  template <class... Arguments>
  void launch_once(const char* name, uint64_t work_items, const Arguments&... arguments) const {
    cl::Kernel kernel = program->named(name);
    set_arguments(kernel, arguments...);
    context.launch(kernel, work_items, context.safe_local_size(kernel, 128));
  }

  // The two halves of PARAMETER_ARGUMENTS.
  cl_float16 parameter_lanes() const;
  cl_float16 well_lanes() const;

  // Some drivers run sizes past the limit that they report, so there a trial launch decides. Throws
  // InputError.
  void try_local_size() const;

  std::vector<Particle> read(uint64_t first, uint64_t count) const;
  void write(uint64_t first, std::span<const Particle> particles) const;

  // What the kernels' checks found since the last call.
  std::vector<Warning> take_faults() const;

  std::vector<KernelWork> work(bool moving) const;
  double parameter(std::string_view name) const {
    return parameters.at(scene().parameter_index(name));
  }
  double parameter_or(std::string_view name, double otherwise) const;

  // Between the step and the gather of the bands stage; made on first use.
  struct Scratch {
    uint64_t capacity = 0;
    cl::Buffer fragments;
    cl::Buffer spans;
  };
  Scratch scratch;
};

}  // namespace embers
