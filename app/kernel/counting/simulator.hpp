#pragma once

#include "base/system/temporary_folder.hpp"
#include "kernel/worker/worker_link.hpp"

namespace embers {

// Oclgrind, with a worker inside it and the plugin of oclgrind/ watching.
class Simulator {
 public:
  Simulator(DeviceFacts device, const WorkerLink& real) : device_(std::move(device)), real_(real) {}

  // The plugin's records of one work-group. Throws Error,
  // with the reason, if it cannot be simulated.
  std::vector<Message> run_group(JobLaunch launch, const GroupPlan& plan,
                                 Build build = Build::release);

  void stop() {
    if (link_) link_->stop();
  }

 private:
  void start();
  size_t own_version(size_t version, Build build);

  DeviceFacts device_;
  const WorkerLink& real_;  // whose versions the launches name
  std::optional<TemporaryFolder> folder_;
  std::optional<WorkerLink> link_;
  std::map<std::pair<size_t, Build>, size_t> versions_;
  bool plugin_answered_ = false;
  Build build_ = Build::release;
};

// The last work-group of a range, in each dimension.
std::array<size_t, 3> last_group(Range global, LocalSize size);

}  // namespace embers
