#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "demo/investigator.hpp"
#include "demo/kernel_watcher.hpp"
#include "demo/recorder.hpp"
#include "demo/window_input.hpp"
#include "frame/engine.hpp"
#include "measure/count_search.hpp"
#include "render/imgui_backend.hpp"
#include "render/picture_texture.hpp"
#include "ui/interface.hpp"

namespace embers {

struct DemoOptions {
  bool headless = false;
  bool paced = true;  // whether the fps limit applies, and experiments start by themselves
  bool diagnoses = true;
  // Settings that came from a file, which may be another machine's.
  bool device_is_saved = false;
  bool interop_is_saved = false;
  std::filesystem::path csv;
  std::filesystem::path trace;
};

// Owns the window, the engine and the UI, and runs the frame.
class Demo {
 public:
  Demo(Settings settings, const DemoOptions& options);

  // One frame. False once the user has asked to quit.
  bool frame();

  // Throws, and changes nothing, if the settings cannot be had.
  void apply(Settings settings);

  // Waits for outstanding timings, and brings the status and the statistics up to date.
  void settle();

  // After a frame has failed: brings the report up to date without touching OpenCL.
  void give_up(Warning why);

  // Measures now whatever the verdict still lacks: the ceilings, and if asked the step's parts.
  void conclude(bool examines_step, Monitor& monitor);

  // Draws the present state again, without a step, and saves it with the report.
  void save_screenshot(const std::filesystem::path& path);

  void commit_csv() { recorder_.commit_csv(); }
  void commit_trace() { recorder_.commit_trace(); }

  // Of the last frame drawn.
  Coverage coverage() const {
    return painter_.coverage(status().resolved.renderer, engine_.output());
  }

  Json report() const;
  uint64_t frames() const { return frames_; }
  const Settings& settings() const { return settings_; }
  const Status& status() const { return status_; }
  const History& history() const { return recorder_.history(); }
  const Findings& findings() const { return investigator_.findings(); }
  const Simulation& simulation() const { return engine_.simulation(); }

 private:
  // demo.cpp: the frame
  std::vector<Command> build_ui(Settings& draft);
  CameraPose pose_in(const Settings& settings) const;
  Camera camera() const;
  StepInput step_input(bool moving) const;
  void paint();
  bool pace();
  void refresh();
  void mark(SettingChange change);
  std::string screenshot_png() const;

  // demo_control.cpp: what the user asks for
  void obey(Command command, Settings& draft);
  void switch_scene(Settings& draft);
  glm::vec2 pointer_pixel() const;
  void steer_camera(Settings& draft) const;
  bool try_apply(const Settings& draft);
  void take_screenshot();
  void continue_search(Settings& draft);
  void reload_kernel();
  void pin_baseline();
  void notify(std::string text, bool is_error);

  // demo_experiments.cpp
  ProbeSubject probe_subject() const;
  bool experiment(double spare_ms);  // true if one shared this frame
  void adopt_sweep();
  void start_or_cancel_lab();

  DemoOptions options_;
  Settings settings_;
  std::unique_ptr<Surface> surface_;  // first, so that the GL context outlives all that uses it
  WindowInput input_;
  ImGuiBackend imgui_;
  Interface interface_;
  Painter painter_;
  PictureTexture lab_picture_;
  Engine engine_;
  Recorder recorder_;
  KernelWatcher watcher_;
  Investigator investigator_;

  std::map<std::string, Settings> shelved_;  // as each other scene was left
  Status status_;
  std::vector<Warning> start_warnings_;
  std::set<std::string> logged_warnings_;
  Controls controls_;
  Pointer pointer_;
  std::optional<CountSearch> search_;
  Size surface_size_;
  uint64_t frames_ = 0;
  bool drawn_ = false;
  bool minimised_ = false;
  bool step_once_ = false;
  bool screenshot_wanted_ = false;
  bool sweep_ended_ = false;
  bool quit_ = false;
  Stopwatch since_refresh_;
  Stopwatch since_readings_;
  uint64_t readings_frame_ = 0;
  Stopwatch since_ui_;
  Stopwatch since_mark_;
  Stopwatch since_notice_;
  Stopwatch::Clock::time_point next_frame_due_;
};

}  // namespace embers
