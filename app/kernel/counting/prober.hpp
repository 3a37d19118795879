#pragma once

#include "kernel/probes/probed.hpp"
#include "kernel/source/syntax.hpp"
#include "kernel/worker/worker_link.hpp"
#include "measure/device/device.hpp"

namespace embers {

// Has a worker read a job's kernel with Clang, and run it with probes. Its functions throw Error,
// with a reason that can follow a colon.
class Prober {
 public:
  Prober(const Device& device, WorkerLink& worker);

  // The launch must name its size.
  Probed run(JobLaunch launch, const ProbeRequest& request);
  // The nodes that a launch's sites name are this one's.
  std::shared_ptr<const Source> source(const JobLaunch& launch);
  Preprocessed preprocessed(const JobLaunch& launch) {
    return ask("source", launch, Message::object());
  }
  // Frees its memory.
  void rest() {
    if (own_) own_->stop();
  }

 private:
  Message ask(const std::string& task, const JobLaunch& launch, const Message& request);

  WorkerLink& worker_;  // whose versions the launches name
  // On a CPU. PoCL compiles a kernel again for each local size, unless its process is told not to.
  std::optional<WorkerLink> own_;
};

}  // namespace embers
