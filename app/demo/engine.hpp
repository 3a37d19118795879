#pragma once

#include <map>
#include <memory>
#include <optional>

#include "interop/shared_buffers.hpp"
#include "interop/trial.hpp"
#include "measure/stopwatch.hpp"
#include "render/painter.hpp"
#include "scenes/simulation.hpp"

namespace embers {

// The OpenCL half of the demo: turns settings into a running simulation and its shared buffers.
class Engine {
 public:
  Engine(Painter& painter, bool offscreen);

  // Remakes only what the change touches. On failure it throws, and what ran before runs on.
  void apply(const Settings& settings);

  // Replaces a device or path that this machine lacks with `auto`, and says so.
  std::optional<Warning> forgive_device(Settings& settings) const;
  std::optional<Warning> forgive_interop(Settings& settings);

  // Acquire, kernels, release. Each is timed on the host, and the kernels on the device too.
  void run_frame(const StepInput& input, FrameSample& sample);

  void restart();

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
  };

  Run prepare(const Settings& settings);
  void prepare_particles(Run& next, uint64_t particles);
  Renderer choose_renderer(const Settings& settings, uint64_t particles);
  PathTrials& trials_for(const Device& device);
  void collect_faults();

  Painter& painter_;
  bool offscreen_;
  std::vector<Device> devices_;
  std::map<size_t, PathTrials> trials_;
  std::optional<double> ms_per_point_;
  std::optional<Run> run_;
  Settings applied_;
  uint64_t step_number_ = 0;  // outlives the particles, so new ones take up where they left off
  std::vector<Warning> faults_;
  Status status_;
};

}  // namespace embers
