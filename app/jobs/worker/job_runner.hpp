#pragma once

#include "jobs/kernel_arguments.hpp"
#include "jobs/worker/job_builds.hpp"
#include "jobs/worker/watchdog.hpp"

namespace embers {

// Launches a job's kernel in this process. Its functions throw Loss, and InputError.
class JobRunner {
 public:
  JobRunner(const Device& device, bool simulated, Watchdog& watchdog)
      : context_(device),
        simulated_(simulated),
        watchdog_(watchdog),
        builds_(context_, simulated) {}

  void add_version(Job job) { builds_.versions.push_back(std::move(job)); }
  const Job& job() const { return builds_.versions.front(); }

  KernelFacts describe(const JobLaunch& launch);

  // From inputs as they were at the start. Returns its time in ms.
  double run(const JobLaunch& launch);

  // In the simulator.
  void run_group(const JobLaunch& launch, const GroupPlan& plan);

  // As the last launch left it.
  const KernelArguments& memory() const { return *memory_; }

 private:
  JobBuild& prepare(const JobLaunch& launch);
  std::string address_macros();
  void bind(JobBuild& built, LocalSize size);
  double launch_ms(const cl::Kernel& kernel, Range global, LocalSize size,
                   std::array<size_t, 3> offset, double limit_s);

  ClContext context_;
  bool simulated_;
  Watchdog& watchdog_;
  JobBuilds builds_;
  cl::Kernel empty_;
  std::optional<KernelArguments> memory_;
  std::string memory_shape_;
};

Loss timeout_loss(double limit_s);

}  // namespace embers
