#pragma once

#include <map>

#include "demo/kernel_watcher.hpp"
#include "demo/live_run.hpp"
#include "measure/count_search.hpp"
#include "ui/interface.hpp"

namespace embers {

// Does what the user asks of the run. A failure here is a notice, and never ends the run.
class Controller {
 public:
  Controller(LiveRun& run, Scenes scenes);

  // Any command that is not about the window itself.
  void obey(Command command, Settings& draft);

  // Adds the pointer's doings to the draft, and applies it.
  void apply(Settings draft, const Pointer& pointer);

  void reload_kernel();

  // Gives a turn to any experiment. True if there was one.
  bool lend(double spare_ms);

  // What the next frame's kernels are to do.
  FrameInput next_input(const Pointer& pointer);

  // Runs `action`. If it fails, the notice starts with `failure`.
  bool attempt(std::string_view failure, const std::function<void()>& action);
  void notify(std::string text, bool is_error = false);

  Controls controls;

 private:
  bool try_apply(const Settings& draft);
  void set_paused(bool paused);
  void switch_scene(Settings& draft);
  void continue_search(Settings& draft);
  void start_lab();
  void pin_baseline();

  LiveRun& run_;
  KernelWatcher watcher_;
  std::map<std::string, Settings> shelved_;  // as each other scene was left
  std::optional<CountSearch> search_;
  bool advances_once_ = false;
  bool sweep_ended_ = false;
};

}  // namespace embers
