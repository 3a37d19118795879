#pragma once

#include "kernel/probes/probed.hpp"
#include "kernel/worker/job_runner.hpp"

namespace embers {

struct ProbeTarget {
  const ClContext& context;
  std::shared_ptr<const ProbedBuild> build;
  std::span<const ArgumentSpec> arguments;
  const KernelArguments& memory;
  Range global;
  LocalSize size;
  // From the same inputs each time, with these buffers after its own arguments. Gives its ms.
  std::function<double(const std::vector<cl::Buffer>&)> run;
};

// Both run a launch with probes over its whole range, in this process. They throw Loss, InputError
// and Error.
Probed run_with_probes(const ProbeTarget& target, const ProbeRequest& request);
Probed run_with_probes(JobRunner& runner, const JobLaunch& launch, const ProbeRequest& request);

}  // namespace embers
