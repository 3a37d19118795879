#include "kernel/counting/prober.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace embers {

namespace {

// Without its barriers, such a kernel's work-items may part ways where they never would.
bool branches_on_local_memory(const Source& source) {
  std::set<const Node*> fed;  // the variables that may have a value from there
  const auto is_fed = [&](const Node& value) {
    return std::ranges::any_of(value.all(), [&](const Node& node) {
      return (node.is_lvalue && node.type->space == Space::local && !node.type->is_pointer) ||
             fed.contains(node.declaration);
    });
  };
  for (size_t known = SIZE_MAX; std::exchange(known, fed.size()) != fed.size();) {
    for (const Node& node : source.file().all()) {
      if (node.is(Node::Kind::variable) && is_fed(node)) fed.insert(&node);
      if (node.is(Node::Kind::assignment) && node[0].bare().is(Node::Kind::name) && is_fed(node[1]))
        fed.insert(node[0].bare().declaration);
    }
  }
  return std::ranges::any_of(source.file().all(), [&](const Node& node) {
    return (node.is_loop() && is_fed(node.condition())) ||
           (node.is(Node::Kind::if_else) && is_fed(node[0]));
  });
}

}  // namespace

Prober::Prober(const Device& device, WorkerLink& worker) : worker_(worker) {
  if (device.facts.type == DeviceType::cpu)
    own_.emplace(device.index, std::vector{worker.version(0)}, "prober");
}

Message Prober::ask(const std::string& task, const JobLaunch& launch, const Message& request) {
  while (own_ && own_->versions() < worker_.versions())
    own_->add_version(worker_.version(own_->versions()));
  Message answer = (own_ ? *own_ : worker_).ask(task, launch, request);
  if (answer.contains("obstacle")) throw Error("{}", answer["obstacle"].get<std::string>());
  return answer;
}

Probed Prober::run(JobLaunch launch, const ProbeRequest& request) try {
  launch.order = 0;
  launch.limit_s = 4 * request.seconds + worker_.version(0).time_limit_s();
  return ask("probe", launch, {{"request", request}});
} catch (const Loss& loss) {
  if (loss.failure == Failure::refused) return {};
  if (!request.skips_barriers && request.most_groups > 0 &&
      worker_.version(launch.version).kernel->code.find("barrier") != std::string::npos) {
    // All else that it finds is then void.
    Probed bare =
        run(launch, {.seconds = 0.1, .most_groups = request.most_groups, .skips_barriers = true});
    if (std::ranges::count(bare.errors, "barrier", &KernelError::id) > 0 &&
        !branches_on_local_memory(*source(launch)))
      return bare;
  }
  throw Error("with its probes, the kernel {}.",
              loss.failure == Failure::timeout ? "did not end in time" : "crashed");
}

std::shared_ptr<const Source> Prober::source(const JobLaunch& launch) {
  return std::make_shared<Source>(preprocessed(launch));
}

}  // namespace embers
