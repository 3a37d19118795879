#pragma once

#include <map>

#include "demo/run/live_run.hpp"
#include "demo/status/count_search.hpp"
#include "demo/ui/interface.hpp"
#include "demo/window/file_loader.hpp"

namespace embers {

// Does what the user asks of the run. A failure here is a notice, and never ends the run.
//
// Input also comes while the device is busy. So it only edits the draft and the controls, or waits
// its turn, and `apply` later brings the run to the last state that was asked for.
class Controller {
 public:
  Controller(LiveRun& run, const DemoOptions& options);

  // These are safe at any time. `obey` takes any command that is not about the window itself.
  void obey(Command command);
  void follow(const Pointer& pointer);
  void notify(std::string text, bool is_error = false);

  // These are for between frames.
  void take_outside_changes();
  void apply();
  void open(const std::filesystem::path& dropped);
  void reload_kernel();
  // Gives a turn to any experiment. True if there was one.
  bool lend(double spare_ms);

  // What the next frame's kernels are to do.
  FrameInput next_input(const Pointer& pointer);

  // Runs `action`. If it fails, the notice starts with `failure`.
  bool attempt(std::string_view failure, const std::function<void()>& action);

  Settings draft;
  Controls controls;

 private:
  void carry_out(Command command);
  bool apply_draft();
  void choose_scene(std::string_view name);
  void list_job();
  void next_preset();
  void reset();
  void continue_search();
  void start_lab();
  void pin_baseline();

  Scenes scenes_;
  LiveRun& run_;
  Settings applied_;  // that the draft started from
  std::vector<Command> waiting_;
  FileLoader loader_;
  std::map<std::string, Settings> shelved_;  // as each other scene was left
  std::optional<CountSearch> search_;
  std::optional<glm::vec2> to_focus_on_;  // a pixel
  bool advances_once_ = false;
  bool sweep_ended_ = false;
  bool asks_why_ = false;
};

}  // namespace embers
