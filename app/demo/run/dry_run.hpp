// OpenCL cannot stop a kernel, and on a CPU one that faults takes the process with it. So the live
// window first runs a user's kernel in a child process, and every window a job.
#pragma once

#include <atomic>
#include <future>

#include "demo/scenes/scene.hpp"

namespace embers {

class DryRun {
 public:
  DryRun(const Settings& settings, size_t device_index);
  ~DryRun() { cancelled_ = true; }

  bool ended() const {
    return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  // Waits for the end. Throws InputError if the kernel does not build, faults or never ends.
  // Returns the settings' job with its facts, or null if they have none.
  std::shared_ptr<const JobScene> require_passed() { return result_.get(); }

 private:
  std::atomic<bool> cancelled_ = false;
  std::future<std::shared_ptr<const JobScene>> result_;
};

// The child's side.
void serve_dry_run(Scenes scenes, size_t device_index);

}  // namespace embers
