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
  WorkerLink(std::filesystem::path program, std::vector<std::string> arguments,
             std::vector<Job> versions)
      : program_(std::move(program)),
        arguments_(std::move(arguments)),
        versions_(std::move(versions)) {}

  static WorkerLink on_device(size_t index, const Job& job);

  // Another worker, with the same versions.
  WorkerLink sibling() const { return {program_, arguments_, versions_}; }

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

  // What the simulator's plugin has said since the last call.
  std::vector<Message> take_records() { return std::exchange(records_, {}); }

  void stop() { child_.reset(); }

 private:
  Message exchange(const std::string& task, const JobLaunch& launch, Message request);
  Message await_reply();

  std::filesystem::path program_;
  std::vector<std::string> arguments_;
  std::vector<Job> versions_;
  std::vector<Message> records_;

  struct Child {
    ChildLink link;
    size_t versions_sent = 0;
    bool has_launched = false;
  };
  std::unique_ptr<Child> child_;
};

// Answers a WorkerLink until stdin ends. With no device it is running inside Oclgrind.
void serve_launches(std::optional<size_t> device_index);

}  // namespace embers
