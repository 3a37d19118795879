#pragma once

#include <cstddef>
#include <optional>

#include "kernel/job/job.hpp"
#include "kernel/worker/messages.hpp"

namespace embers {

// Runs a job in a worker, and starts a new one when a kernel has harmed it. Its functions throw
// Loss, InputError, Error and Cancelled.
class WorkerLink {
 public:
  WorkerLink(size_t device, std::vector<Job> versions, std::string role = "worker")
      : device_(device), role_(std::move(role)), versions_(std::move(versions)) {}
  // Another worker, with the same versions.
  WorkerLink sibling() const { return {device_, versions_}; }

  size_t add_version(Job job);
  size_t versions() const { return versions_.size(); }
  const Job& version(size_t index) const { return versions_.at(index); }

  // `outputs` are NAME=FILE, and must be the kernel's.
  KernelFacts describe(const JobLaunch& launch, const Job::List& outputs = {});

  double run(const JobLaunch& launch) { return ask("run", launch); }
  ReferenceFacts take_reference(const JobLaunch& launch) { return ask("reference", launch); }

  // Both on the input of `reference`. With `is_brief`, only the difference is to be relied on.
  Match compare(const JobLaunch& reference, const JobLaunch& candidate, bool is_brief = true) {
    return ask("compare", candidate, {{"reference", reference}, {"is_brief", is_brief}});
  }

  Message ask(const std::string& task, const JobLaunch& launch,
              const Message& request = Message::object());

  void stop() { child_.reset(); }

 private:
  Message exchange(const std::string& task, const JobLaunch& launch, Message request);
  Message await_reply();

  size_t device_;
  std::string role_;
  std::vector<Job> versions_;

  struct Child {
    ChildLink link;
    size_t versions_sent = 0;
    bool has_launched = false;
  };
  std::unique_ptr<Child> child_;
};

// Answers a WorkerLink until stdin ends.
void serve_launches(size_t device_index);

}  // namespace embers
