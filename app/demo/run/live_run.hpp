#pragma once

#include <filesystem>
#include <set>

#include "demo/run/investigator.hpp"
#include "demo/run/memory.hpp"
#include "demo/run/recorder.hpp"
#include "demo/run/refinement.hpp"
#include "demo/scenes/finish.hpp"

namespace embers {

struct DemoOptions {
  Scenes scenes = built_in_scenes();
  bool headless = false;
  // Someone is watching: the scene follows the clock, and the window answers during long work.
  bool live = true;
  // Settings that came from a file, which may be another machine's.
  bool device_is_saved = false;
  bool interop_is_saved = false;
  std::filesystem::path csv;
  std::filesystem::path trace;
  std::filesystem::path video;
  Memory memory;
  std::optional<Settings> unremembered;  // for when the remembered ones no longer work
  bool size_is_free = false;             // nobody chose it, so it follows the monitor's scale
  std::filesystem::path offered;         // a screenshot whose kernel the user is to be asked about
  bool shares_source = true;             // in screenshots
  bool needs_window = false;             // for a screenshot at the end
  // Called if a kernel still runs long after the user has quit. It must end the process.
  std::function<void(class LiveRun&)> abandon;
};

// The running scene, and all that is known about it. It takes no input and draws no UI.
class LiveRun {
 public:
  LiveRun(Settings settings, const DemoOptions& options, Surface& surface, Attendant& window);

  // These throw, and change nothing, if they fail.
  void apply(Settings settings, bool is_from_sweep = false);
  void restart();
  void adopt_sweep();

  void set_paused(bool paused);

  // An untimed frame is followed by no `end_frame`. Only a `whole` one is drawn behind the panel
  // too.
  void run_frame(FrameInput input, FrameClock& clock, bool whole, bool timed = true,
                 const Refinement* refinement = nullptr);
  void catch_up(FrameInput input, uint32_t steps);
  void end_frame(FrameClock clock);

  // Draws all of whatever the buffers hold.
  void redraw() { draw(stage(), painter_, canvas(true)); }

  // Brings the status, the statistics and the verdict up to date.
  void refresh(size_t most_frames = History::window_frames);

  // That, after waiting for outstanding timings and taking the scene's readings.
  void settle();

  // After a frame has failed: brings the report up to date without touching OpenCL.
  void give_up(Warning why);

  // Between live frames: takes the readings, when they are due.
  void attend();

  void start(Investigator::Task task);

  // Measures now whatever the verdict still lacks: the ceilings, and if asked all the rest.
  void conclude(bool diagnoses, Monitor& monitor);

  // Trails would keep each pass, and a job's own picture is shown pixel for pixel.
  bool can_refine() const {
    return simulation().effects.trail_seconds == 0 && !status_.draws_picture;
  }

  // The setting, unless there are trails, which exist only at the window's size.
  std::optional<Size> screenshot_size() const {
    return simulation().effects.trail_seconds > 0 ? std::nullopt : settings_.screenshot_size;
  }
  // The scene alone, refined if it can be. It draws over the window.
  Picture picture_of_size(Size size);

  // The setting that makes the particles at this pixel sharp, if there are any.
  std::optional<double> focus_at(glm::vec2 pixel) const;

  // Of the last frame drawn.
  Coverage coverage() const {
    return stage().renderer == Renderer::points ? painter_.points_coverage()
                                                : coverage_of(*stage().simulation);
  }

  // `outputs` are NAME=FILE, for the arguments of a job. With `only_checks` it writes nothing.
  void save_outputs(const std::vector<std::string>& outputs, bool only_checks = false) const;

  Json report() const;
  CameraPose pose() const { return settings_.camera.value_or(simulation().home); }
  Camera camera() const { return {shown_pose(), settings_.size, covered_pixels}; }
  uint64_t frames() const { return frames_; }
  bool paused() const { return paused_; }
  double ms_since_change() const { return since_change_.elapsed_ms(); }
  const Settings& settings() const { return settings_; }
  const Status& status() const { return status_; }
  const History& history() const { return recorder_.history(); }
  // For the graph and its figures, which a pause holds as they were until something is changed.
  const History& shown_history() const { return frozen_ ? frozen_->history : history(); }
  const Status& shown_status() const { return frozen_ ? frozen_->status : status_; }
  const Measurements& measured() const { return investigator_.measured; }
  Simulation& simulation() const { return *stage().simulation; }
  Recorder& recorder() { return recorder_; }
  Investigator& investigator() { return investigator_; }

  float covered_pixels = 0;  // by the UI, on the left
  double sway_seconds = 0;
  Look look;  // the UI sets its plate

 private:
  using Kind = SettingChange::Kind;
  struct Frozen {
    History history;
    Status status;
  };

  const Stage& stage() const { return engine_.stage(); }
  CameraPose shown_pose() const {
    return swayed(pose(), simulation().style.sways ? sway_seconds : 0);
  }
  Canvas canvas(bool whole = false) const;
  std::vector<Warning> prepare_start(const DemoOptions& options);
  std::shared_ptr<const JobScene> try_kernel(const Settings& settings);
  void try_if_risky(Settings& settings);
  void adopt(Settings settings);
  Settings pinned_settings() const;
  void mark(std::vector<SettingChange> changes);
  bool warms_up() const {
    return !is_inspected_ || frames_ < marked_frame_ + History::warm_up_frames;
  }
  Picture refined_picture(Size size);
  void inspect();
  void take_readings();

  Scenes scenes_;
  Surface& surface_;
  Attendant& window_;
  Settings settings_;
  Painter painter_;
  Engine engine_;
  std::vector<Warning> start_warnings_;
  // Each that has run, as old timings point at the names of its kernels, and the local sizes that
  // it has passed with.
  std::map<std::shared_ptr<const JobScene>, std::set<std::string>> jobs_;
  Recorder recorder_;
  Investigator investigator_{engine_, window_};

  Status status_;
  std::optional<Frozen> frozen_;
  Launches first_launches_;
  std::optional<Resources> resources_;
  bool is_inspected_ = false;
  uint64_t marked_frame_ = 0;
  std::vector<Warning> picture_warnings_;
  std::set<std::string> logged_warnings_;
  uint64_t frames_ = 0;
  bool paused_ = false;
  bool drawn_ = false;
  Stopwatch since_change_;
  Stopwatch since_first_step_;
  double wall_seconds_ = 0;  // at the end of the last frame
  uint64_t last_step_ = UINT64_MAX;
  Stopwatch since_readings_;
  uint64_t readings_frame_ = 0;
};

}  // namespace embers
