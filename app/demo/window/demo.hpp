#pragma once

#include "demo/render/imgui_backend.hpp"
#include "demo/render/picture_texture.hpp"
#include "demo/window/controller.hpp"
#include "demo/window/pacer.hpp"
#include "demo/window/video.hpp"
#include "demo/window/window_input.hpp"

namespace embers {

// The window around a run: input, the UI, the swap and the pace of the frames.
class Demo {
 public:
  Demo(const Settings& settings, const DemoOptions& options);

  // One frame. False once the user has asked to quit.
  bool frame();

  // Draws the present state again, with nothing moved, and saves it with the report.
  void save_screenshot(const std::filesystem::path& path);

  // Ends any recording. Throws if it, or the one that the options asked for, has failed.
  void finish_video();

  // What the next live run should start from.
  Memory memory() const;

  LiveRun& run() { return *run_; }
  Controls& controls() { return controller_->controls; }

 private:
  // In demo_input.cpp. These may run while the device is busy.
  void attend();
  void take_input();
  void obey(const std::vector<Command>& commands);
  std::vector<Command> build_ui();
  void fit_ui(const Settings& settings);
  void show_without_scene();
  void swap();

  void run_scene(FrameClock& clock);
  Refinement* refinement_for(const FrameInput& input);
  void refine(Refinement& refinement);
  void keep_scene();
  void take_screenshot();
  void encode_frame();
  void toggle_video();
  bool pace();
  std::string screenshot_png();

  DemoOptions options_;
  std::unique_ptr<Surface> surface_;  // first, so that the GL context outlives all that uses it
  WindowInput input_{surface_->window()};
  ImGuiBackend imgui_{*surface_};
  Interface interface_;
  PictureTexture lab_picture_;
  Attendant attendant_;
  std::optional<LiveRun> run_;  // these two are empty while the first kernels compile
  std::optional<Controller> controller_;
  Pacer pacer_;
  std::optional<KeptPicture> last_scene_;
  struct Still {
    Settings settings;
    decltype(FrameInput::projection) projection;
    uint64_t step_number;
    Refinement refinement;
  };
  std::optional<Still> still_;  // what the paused scene shows
  std::optional<Video> video_;
  std::exception_ptr video_failure_;

  Pointer pointer_;
  Size surface_size_ = surface_->size();
  Size windowed_size_ = surface_size_;
  bool minimised_ = false;
  bool screenshot_wanted_ = false;
  bool video_toggled_ = false;
  bool waited_long_ = false;  // for the last frame's kernels
  bool gave_turn_ = false;    // to an experiment
  bool key_unanswered_ = false;
  std::optional<Stopwatch> since_quit_;
  Stopwatch since_refresh_;
  Stopwatch since_ui_;
  Stopwatch since_shown_;
  Stopwatch since_frame_;
  Stopwatch since_kept_;
  Stopwatch since_attended_;
};

}  // namespace embers
