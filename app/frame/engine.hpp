#pragma once

#include <map>
#include <memory>
#include <optional>

#include "experiments/size_cache.hpp"
#include "frame/renderer_choice.hpp"
#include "interop/shared_buffers.hpp"
#include "interop/trial.hpp"
#include "measure/frame_clock.hpp"
#include "measure/stopwatch.hpp"
#include "scenes/simulation.hpp"

namespace embers {

// The OpenCL half of the demo: turns settings into a running simulation and its shared buffers.
class Engine {
 public:
  Engine(Painter& painter, bool offscreen);

  // The first `apply`. If the device that `auto` chose cannot run the kernels, it takes the next,
  // and says so.
  std::vector<Warning> start(const Settings& settings);

  // Remakes only what the change touches. On failure it throws, and what ran before runs on.
  void apply(const Settings& settings);

  // Replaces a saved path that does not work here with `auto`, and says so.
  std::vector<Warning> forgive_interop(Settings& settings);

  // What `auto` means from the next `apply` on.
  void adopt(TunedSizes winners) { run_->tuned = std::move(winners); }

  // Acquire, kernels, release. Each is timed on the host, and the kernels on the device too.
  void run_frame(const StepInput& input, FrameClock& clock);

  void restart();

  // Energy or contacts, in a scene that has them. It may take as long as a step.
  void take_readings();

  // The warnings of the setup are looked for again: a debugger can attach at any time.
  void refresh_status(bool moving);

  const Status& status() const { return status_; }
  const Simulation& simulation() const { return run_->simulation; }
  std::span<const GlBuffer> output() const { return run_->output->gl(); }

 private:
  struct Run {
    Simulation simulation;
    std::shared_ptr<SharedBuffers> output;
    Interop interop = Interop::automatic;
    Renderer renderer = Renderer::automatic;
    TunedSizes tuned;
  };

  Run prepare(const Settings& settings);
  void prepare_particles(Run& next, uint64_t particles);
  void prepare_local_sizes(Run& next, const Settings& settings, uint64_t particles) const;
  void populate(const Simulation& simulation);
  PathTrials& trials_for(const Device& device);
  void collect_faults();

  RendererChoice renderer_choice_;
  bool offscreen_;
  std::vector<Device> devices_;
  std::map<size_t, PathTrials> trials_;

  std::optional<Run> run_;
  Settings applied_;
  uint64_t step_number_ = 0;  // outlives the particles, so new ones take up where they left off
  std::vector<Warning> faults_;
  Status status_;
};

}  // namespace embers
