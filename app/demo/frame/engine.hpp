#pragma once

#include <functional>
#include <map>

#include "demo/frame/frame.hpp"
#include "demo/frame/renderer_choice.hpp"
#include "demo/scenes/size_cache.hpp"
#include "demo/sharing/path_trials.hpp"

namespace embers {

// The OpenCL half of the demo: turns settings into a stage, and keeps one running.
class Engine {
 public:
  // All that may take long runs aside from `window`. `make_room` is called before new particles are
  // allocated.
  Engine(Scenes scenes, Painter& painter, bool offscreen, Monitor& window,
         std::function<void()> make_room);

  // The first `apply`. If the device that `auto` chose cannot run the kernels, it takes the next,
  // and says so.
  std::vector<Warning> start(const Settings& settings);

  // Remakes only what the change touches. On failure it throws, and what ran before runs on.
  void apply(const Settings& settings, bool restart = false);

  // Replaces a saved path that does not work here with `auto`, and says so.
  std::vector<Warning> forgive_interop(Settings& settings);

  // What `auto` means from the next `apply` on.
  void adopt(TunedSizes winners) { run_.tuned = std::move(winners); }

  // Energy or contacts, in a scene that has them. It may take as long as a frame.
  void take_readings();

  // Before anything reads a job's memory.
  void recall_memory() const;

  // Adds what the kernels' own checks have found to the next status.
  void collect_faults();

  void refresh_status(bool moving);

  Painter& painter() const { return painter_; }
  Monitor& window() const { return window_; }
  const Status& status() const { return status_; }
  const Stage& stage() const { return run_; }
  const TunedSizes& tuned() const { return run_.tuned; }
  const PathTrials& trials() const { return trials_.at(run_.simulation->context.device.index); }

 private:
  struct Run : Stage {
    TunedSizes tuned;
    std::vector<Warning> faults;
  };

  Run prepare(const Settings& settings, bool restart);
  TunedSizes winners_for(const Device& device, const ProgramSpec& spec, uint64_t particles) const;
  void fill(Run& next, bool restart);
  PathTrials& trials_for(const Device& device);

  Scenes scenes_;
  Painter& painter_;
  RendererChoice renderer_choice_;
  bool offscreen_;
  Monitor& window_;
  std::function<void()> make_room_;
  std::vector<Device> devices_;
  std::map<size_t, PathTrials> trials_;

  Run run_;
  Settings applied_;
  Status status_;
};

}  // namespace embers
