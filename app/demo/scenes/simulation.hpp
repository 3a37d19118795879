#pragma once

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "demo/scenes/effects.hpp"
#include "demo/scenes/frame_input.hpp"
#include "demo/scenes/particle_state.hpp"
#include "demo/scenes/program_spec.hpp"
#include "demo/settings/palette.hpp"
#include "measure/device/launcher.hpp"

namespace embers {

struct Particle {
  std::array<float, 3> position;
  std::array<float, 3> velocity;
  bool operator==(const Particle&) const = default;
};

struct Launch : Enqueued {
  Timing timing;
  std::string_view kernel;
  std::string_view function;
};
using Launches = std::vector<Launch>;
using Outputs = std::span<const cl::Buffer>;

// A running scene. Each scene derives its own from this, and `assemble` in demo/scenes/plan.hpp
// makes one. A clone shares the program and the particles, so a change can be tried on a clone and
// dropped if it fails.
class Simulation {
 public:
  explicit Simulation(ClContext on) : context(std::move(on)) {}
  Simulation(const Simulation&) = default;
  Simulation& operator=(const Simulation&) = delete;
  virtual ~Simulation() = default;

  virtual std::unique_ptr<Simulation> clone() const = 0;

  // Makes the programs for `spec`, or takes those of `earlier`, which is null unless it is of the
  // same scene and queue. `other` is whatever ran before.
  virtual void build(const Simulation* earlier, const Simulation* other);

  // Enqueues the set-up of the particles. False if the user's kernel was too slow for that, and the
  // scene's own finished it.
  virtual bool populate() = 0;

  virtual Pace pace() const { return {frame_seconds}; }
  // Measured now, which may take as long as a frame.
  virtual std::vector<Reading> readings() { return {}; }
  // Empty if each is 1.
  virtual std::vector<float> masses() const { return {}; }

  // A few of the particles, from all over.
  virtual std::vector<Particle> sample() const;
  // Between frames, for a scene whose `home` follows its particles.
  virtual void follow_view() {}

  // A job may keep its arguments in the outputs, for OpenGL to draw as they are. Nothing else may
  // read them, or replace the outputs, until they have been taken back while acquired.
  virtual std::optional<VertexLayout> vertex_layout() const { return std::nullopt; }
  virtual bool lives_in_outputs() const { return false; }
  virtual void take_back(Outputs /*outputs*/) const {}

  // Enqueues one frame's kernels, and does not wait. `outputs` must be acquired. With none, nothing
  // is drawn.
  Launches run(const FrameInput& input, Outputs outputs);

  // For experiments: one kernel's launches of a frame, and no other's.
  Launches run_alone(std::string_view kernel, const FrameInput& input, Outputs outputs) const;

  // Of the largest launch of `kernel` in a frame that has just been run.
  std::optional<Resources> resources(std::string_view kernel, const Launches& frame) const;
  // Those that run in a frame, with what each does there.
  std::vector<KernelWork> kernels(bool moving) const;

  // The buffers that `run` writes: a list of vertex buffers, or the finished picture, and then one
  // for any streaks. It needs the state, whose chunks divide the vertices.
  virtual std::vector<size_t> output_bytes() const;
  // Those, as buffers that OpenGL has no part in.
  std::vector<cl::Buffer> plain_outputs() const;

  // What the particles are drawn into, and the picture is then made from. Points have none.
  size_t canvas_bytes() const;
  const cl::Buffer& canvas(size_t channel = 0) const {
    return ParticleState::sized(state->canvases.at(channel), context, canvas_bytes());
  }

  // A clone for another thread: it has its own queue and kernel objects, and no particles yet.
  std::unique_ptr<Simulation> private_copy() const;

  // The sizes of `state->scratch`.
  virtual std::vector<size_t> scratch_bytes() const { return {}; }

  // Replaces the state with room for `count` particles.
  void allocate(uint64_t chunk_limit = ParticleState::max_chunk_particles);

  // Allocates, and takes over the particles of `earlier` if they fit the settings, else populates.
  bool fill() { return fill(nullptr); }
  virtual bool fill(const Simulation* earlier);

  // Whether the other's particles could have come from this one's set-up.
  virtual bool starts_like(const Simulation& other) const;

  // Some drivers run sizes past the limit that they report, so there a trial launch decides. Throws
  // InputError.
  virtual void try_local_sizes() const;
  // Before any sweep.
  virtual size_t usual_local_size(size_t row) const;

  std::vector<Particle> read(uint64_t first, uint64_t length) const;
  void write(uint64_t first, std::span<const Particle> particles) const;

  // What the kernels' checks found since the last call.
  virtual std::vector<Warning> take_faults() const;

  const Scene& scene() const { return *spec.scene; }
  double parameter(std::string_view name) const {
    return parameters.at(scene().parameter_index(name));
  }
  double parameter_or(std::string_view name, double otherwise) const;
  uint32_t sparks() const { return static_cast<uint32_t>(std::min<uint64_t>(count, most_sparks)); }
  // A floor reflects each spark.
  uint32_t streaks() const { return style.has_floor ? 2 * sparks() : sparks(); }
  // If not, OpenGL draws them.
  bool draws_streaks() const { return spec.on_cpu && spec.output != OutputStage::points; }
  float held_pull() const { return static_cast<float>(parameter_or(hold_force_parameter.name, 0)); }
  size_t size_of(std::string_view kernel) const {
    return local_sizes.at(scene().kernel_index(kernel));
  }
  cl::Kernel& kernel_object(std::string_view kernel) const {
    const size_t row = scene().kernel_index(kernel);
    return launcher_of(scene().kernels[row]).kernel(function_of(row));
  }
  Launcher& launcher_of(const KernelInfo& info) const {
    if (info.finishes && finisher) return *finisher;
    return plotter && !info.editable ? *plotter : *launcher;
  }

  // A kernel of the table, at its local size.
  template <class... Arguments>
  void launch(std::string_view kernel, uint64_t work_items, const Arguments&... arguments) {
    launch_as(kernel, "", work_items, arguments...);
  }

  // The same, with another __kernel standing in for the table's.
  template <class... Arguments>
  void launch_as(std::string_view kernel, std::string_view function, uint64_t work_items,
                 const Arguments&... arguments) {
    if (!alone_.empty() && kernel != alone_) return;
    const size_t row = scene().kernel_index(kernel);
    const KernelInfo& info = scene().kernels[row];
    const LaunchShape shape{function.empty() ? info.function : function, work_items,
                            local_sizes[row], info.splits};
    if (on_launch) on_launch(info.name, shape, std::vector<PassedArgument>{arguments...});
    launches_.push_back({launcher_of(info).launch(context, shape, arguments...), kernel_timing(row),
                         info.name, shape.function});
  }

  // A kernel that runs too seldom to be in the table.
  template <class... Arguments>
  void launch_untimed(std::string_view function, uint64_t work_items,
                      const Arguments&... arguments) const {
    const size_t size = context.safe_local_size(launcher->kernel(function), 128);
    launcher->launch(context, {function, work_items, size, false}, arguments...);
  }

  // The parts of PARAMETER_ARGUMENTS.
  virtual cl_float16 parameter_lanes() const;
  cl_float16 well_lanes() const;
  cl_float16 own_lanes() const;
  // One of PALETTE_ARGUMENTS.
  cl_float8 palette_lanes(size_t channel) const;

  // What one frame's steps add up to, in the units of the velocities.
  double step_seconds() const { return pace().dt * pace().steps; }

  ClContext context;
  ProgramSpec spec;
  std::shared_ptr<Launcher> launcher;
  std::shared_ptr<Launcher> finisher;  // see demo/scenes/finish.hpp
  std::shared_ptr<Launcher> plotter;   // Embers' own kernels, if they are not in `launcher`
  std::array<cl::Buffer, 3> data;      // for DATA_ARGUMENTS
  std::shared_ptr<ParticleState> state;
  uint64_t count = 0;
  uint64_t step_number = 0;
  std::vector<double> parameters;
  std::vector<Well> wells;
  uint32_t seed = 0;
  Size picture;
  uint32_t most_sparks = 0;
  double streak_steps = 0;  // of motion
  CameraPose home;          // where the camera starts
  SceneStyle style;
  Palette palette;
  Effects effects;
  bool is_restyled = false;         // since it was last drawn
  std::vector<size_t> local_sizes;  // in the order of the table
  // Called before each launch of a kernel of the table, if it is set.
  std::function<void(std::string_view kernel, const LaunchShape&, std::span<const PassedArgument>)>
      on_launch;

 protected:
  // A frame is `advance`, unless it is paused, and then `draw`.
  virtual void begin_frame(Outputs /*outputs*/) {}
  virtual void advance(const FrameInput& input) = 0;
  virtual void draw(const FrameInput& input, Outputs outputs) = 0;

  // Each kernel's name and counts: the main one first, or while paused the one that draws.
  virtual std::vector<KernelWork> work(bool moving) const = 0;

  virtual std::string_view function_of(size_t row) const { return scene().kernels[row].function; }

  void add_launch(Launch launch) { launches_.push_back(std::move(launch)); }
  Launches take_launches() { return std::exchange(launches_, {}); }

 private:
  Launches launches_;
  std::string_view alone_;
};

template <class Kind>
std::unique_ptr<Simulation> make_simulation(const ClContext& context) {
  return std::make_unique<Kind>(context);
}

}  // namespace embers
