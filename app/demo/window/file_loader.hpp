#pragma once

#include <optional>

#include "demo/run/dry_run.hpp"
#include "demo/status/status.hpp"
#include "demo/window/kernel_watcher.hpp"

namespace embers {

// Brings the user's files into the window: each save of the kernel, and whatever is dropped. A
// kernel is handed over once it has passed its trial. These throw InputError.
class FileLoader {
 public:
  FileLoader(Scenes scenes, const Settings& start, bool tries_kernels)
      : scenes_(scenes), watcher_(start.kernel), tries_kernels_(tries_kernels) {}

  // A kernel starts its trial. A screenshot, report or settings file goes straight into `draft`.
  void open(const std::filesystem::path& path, Settings& draft, const Status& status);

  // Call a few times a second. True if it has put a kernel into `draft`.
  bool poll(Settings& draft, const Status& status);

  // The name of the kernel on trial; else empty.
  std::string in_dry_run() const { return candidate_ ? candidate_->kernel->name() : ""; }

 private:
  void propose(Settings settings, const Status& status);

  Scenes scenes_;
  KernelWatcher watcher_;
  bool tries_kernels_;
  std::optional<Settings> candidate_;
  bool candidate_is_new_ = false;  // another file, not an edit of the running one
  std::optional<DryRun> dry_run_;
};

}  // namespace embers
