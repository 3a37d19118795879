#pragma once

#include <optional>

#include "demo/run/carried_kernel.hpp"
#include "demo/run/dry_run.hpp"
#include "demo/status/status.hpp"
#include "demo/window/kernel_watcher.hpp"
#include "kernel/job/declared.hpp"

namespace embers {

// Brings the user's files into the window: each save of the kernel, and whatever is dropped. A
// kernel is handed over once it has passed its trial. These throw InputError.
class FileLoader {
 public:
  FileLoader(Scenes scenes, const Settings& start, bool tries_kernels);

  // A kernel or a job starts its trial, and a screenshot's kernel is offered. Any other screenshot,
  // report or settings file goes straight into `draft`.
  void open(const std::filesystem::path& path, Settings& draft, const Status& status);

  struct Offer {
    CarriedKernel carried;
    Settings settings;
  };
  const std::optional<Offer>& offer() const { return offer_; }
  void accept_offer(const Status& status);

  // Call a few times a second. True if it has put a kernel into `draft`.
  bool poll(Settings& draft, const Status& status);

  // The name of the kernel on trial; else empty.
  std::string in_dry_run() const { return candidate_ ? candidate_->kernel->name() : ""; }

 private:
  void watch(const std::shared_ptr<const KernelFile>& kernel,
             const std::optional<JobRecipe>& recipe);
  Settings with_kernel(Settings settings, const std::shared_ptr<const KernelFile>& kernel,
                       bool is_new) const;
  void propose(Settings settings, const Status& status);

  Scenes scenes_;
  KernelWatcher watcher_{nullptr};
  std::optional<JobRecipe>
      recipe_;  // of the watched kernel, if flags or a job file give its launch
  bool tries_kernels_;
  std::optional<Settings> candidate_;
  bool candidate_is_new_ = false;    // another file, not an edit of the running one
  bool candidate_is_whole_ = false;  // its look and its build come with it
  std::optional<DryRun> dry_run_;
  std::optional<Offer> offer_;
};

}  // namespace embers
