#include "kernel/counting/prober.hpp"

#include <algorithm>

namespace embers {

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
    if (std::ranges::count(bare.errors, "barrier", &KernelError::id) > 0) return bare;
  }
  throw Error("with its probes, the kernel {}.",
              loss.failure == Failure::timeout ? "did not end in time" : "crashed");
}

std::shared_ptr<const Source> Prober::source(const JobLaunch& launch) {
  return std::make_shared<Source>(preprocessed(launch));
}

}  // namespace embers
