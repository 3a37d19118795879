#pragma once

#include "demo/controller.hpp"
#include "demo/window_input.hpp"
#include "render/imgui_backend.hpp"
#include "render/picture_texture.hpp"

namespace embers {

// The window around a run: input, the UI, the swap and the pace of the frames.
class Demo {
 public:
  Demo(const Settings& settings, const DemoOptions& options);

  // One frame. False once the user has asked to quit.
  bool frame();

  // Draws the present state again, with nothing moved, and saves it with the report.
  void save_screenshot(const std::filesystem::path& path);

  LiveRun& run() { return run_; }

 private:
  void obey(const std::vector<Command>& commands, Settings& draft);
  std::vector<Command> build_ui(Settings& draft);
  bool pace();
  std::string screenshot_png() const;

  DemoOptions options_;
  std::unique_ptr<Surface> surface_;  // first, so that the GL context outlives all that uses it
  WindowInput input_{surface_->window()};
  ImGuiBackend imgui_{*surface_};
  Interface interface_;
  PictureTexture lab_picture_;
  LiveRun run_;
  Controller controller_{run_, options_.scenes};

  Pointer pointer_;
  Size surface_size_ = run_.settings().size;
  bool minimised_ = false;
  bool screenshot_wanted_ = false;
  bool quit_ = false;
  Stopwatch since_refresh_;
  Stopwatch since_ui_;
  Stopwatch::Clock::time_point next_frame_due_;
};

}  // namespace embers
