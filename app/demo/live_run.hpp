#pragma once

#include <filesystem>
#include <set>

#include "demo/investigator.hpp"
#include "demo/recorder.hpp"

namespace embers {

struct DemoOptions {
  Scenes scenes = built_in_scenes();
  bool headless = false;
  bool paced = true;  // whether the fps limit applies, and experiments start by themselves
  bool diagnoses = true;
  // Settings that came from a file, which may be another machine's.
  bool device_is_saved = false;
  bool interop_is_saved = false;
  std::filesystem::path csv;
  std::filesystem::path trace;
};

// The running scene, and all that is known about it. It takes no input and draws no UI.
class LiveRun {
 public:
  LiveRun(Settings settings, const DemoOptions& options, Surface& surface);

  // These throw, and change nothing, if they fail.
  void apply(Settings settings);
  void restart();
  void adopt_sweep();

  void set_paused(bool paused);

  // An untimed frame is followed by no `end_frame`.
  void run_frame(const FrameInput& input, FrameClock& clock, bool timed = true);
  void end_frame(FrameClock clock);

  // Draws whatever the buffers hold, so that OpenGL compiles its shaders.
  void warm_up() { draw(stage(), painter_, canvas()); }

  // Brings the status, the statistics and the verdict up to date.
  void refresh();

  // That, after waiting for outstanding timings and taking the scene's readings.
  void settle();

  // After a frame has failed: brings the report up to date without touching OpenCL.
  void give_up(Warning why);

  // Between paced frames: takes the readings and starts a diagnosis, when they are due.
  void attend(bool may_diagnose);

  void start(Investigator::Task task);

  // Measures now whatever the verdict still lacks: the ceilings, and if asked all the rest.
  void conclude(bool diagnoses, Monitor& monitor);

  // Of the last frame drawn.
  Coverage coverage() const { return painter_.coverage(stage().renderer, stage().output->gl()); }

  Json report() const;
  CameraPose pose() const { return settings_.camera.value_or(simulation().scene().camera); }
  Camera camera() const { return {pose(), settings_.size, covered_pixels}; }
  uint64_t frames() const { return frames_; }
  bool paused() const { return paused_; }
  double ms_since_change() const { return since_change_.elapsed_ms(); }
  const Settings& settings() const { return settings_; }
  const Status& status() const { return status_; }
  const History& history() const { return recorder_.history(); }
  const Findings& findings() const { return investigator_.findings; }
  Simulation& simulation() const { return *stage().simulation; }
  Recorder& recorder() { return recorder_; }
  Investigator& investigator() { return investigator_; }

  float covered_pixels = 0;  // by the UI, on the left
  Look look;                 // the UI sets its plate

 private:
  const Stage& stage() const { return engine_.stage(); }
  Canvas canvas() const { return {camera(), look, surface_.framebuffer()}; }
  void adopt(Settings settings);
  void mark(SettingChange change);

  Scenes scenes_;
  Surface& surface_;
  Settings settings_;
  Painter painter_;
  Engine engine_;
  Recorder recorder_;
  Investigator investigator_{engine_};

  Status status_;
  std::vector<Warning> start_warnings_;
  std::set<std::string> logged_warnings_;
  uint64_t frames_ = 0;
  bool paused_ = false;
  bool drawn_ = false;
  Stopwatch since_change_;
  Stopwatch since_readings_;
  uint64_t readings_frame_ = 0;
};

}  // namespace embers
