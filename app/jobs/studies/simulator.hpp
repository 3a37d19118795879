#pragma once

#include "jobs/worker/worker_link.hpp"

namespace embers {

// Oclgrind, with a worker inside it and the plugin of oclgrind/ watching.
class Simulator {
 public:
  Simulator(DeviceFacts device, const WorkerLink& real) : device_(std::move(device)), real_(real) {}
  ~Simulator();

  // The plugin's records of one work-group, which is stopped after `instructions`. Throws Error,
  // with the reason, if it cannot be simulated.
  std::vector<Message> run_group(JobLaunch launch, std::array<size_t, 3> group,
                                 uint64_t instructions);

  void stop() {
    if (link_) link_->stop();
  }

 private:
  void start();
  size_t own_version(size_t version, Build build);

  DeviceFacts device_;
  const WorkerLink& real_;  // whose versions the launches name
  std::filesystem::path folder_;
  std::optional<WorkerLink> link_;
  std::map<std::pair<size_t, Build>, size_t> versions_;
  bool plugin_answered_ = false;
  Build build_ = Build::release;
};

// The last work-group of a range, in each dimension.
std::array<size_t, 3> last_group(Range global, LocalSize size);

}  // namespace embers
