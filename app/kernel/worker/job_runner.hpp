#pragma once

#include "kernel/arguments/kernel_arguments.hpp"
#include "kernel/worker/job_builds.hpp"
#include "kernel/worker/watchdog.hpp"

namespace embers {

// Launches a job's kernel in this process. Its functions throw Loss, and InputError.
class JobRunner {
 public:
  JobRunner(const Device& device, Watchdog& watchdog)
      : context_(device), watchdog_(watchdog), builds_(context_) {}

  const ClContext& context() const { return context_; }
  void add_version(Job job) { builds_.versions.push_back(std::move(job)); }
  const Job& job() const { return builds_.versions.front(); }

  const Job& version(size_t index) const { return builds_.versions.at(index); }

  KernelFacts describe(const JobLaunch& launch);
  Message resources(const JobLaunch& launch);  // for Study::resources

  // The name of the job's own kernel, whatever its arguments are.
  std::string own_entry(const Defines& defines) { return builds_.signature(defines).entry; }
  const std::string& entry(const JobLaunch& launch) { return builds_.get(launch).signature.entry; }

  // Those of every version. It makes their memory, too.
  const std::vector<ArgumentSpec>& arguments(const JobLaunch& launch) {
    return prepare(launch).memory;
  }
  const std::vector<ArgumentSpec>& own_arguments(const JobLaunch& launch) {
    return prepare(launch).arguments;
  }
  bool takes(const JobLaunch& launch, const ArgumentSpec& argument);

  // From inputs as they were at the start, but for `contents`; with any of those, local memory is
  // poisoned too. Returns its time in ms.
  double run(const JobLaunch& launch, const Contents& contents = {});
  double last_ms() const { return last_ms_; }

  // The same, but it is a Loss if it writes past the end of a buffer.
  void run_guarded(const JobLaunch& launch, const Contents& contents = {});

  // These throw Error too, where Clang is missing or cannot read it.
  std::shared_ptr<const Source> source(const JobLaunch& launch) { return builds_.source(launch); }
  std::shared_ptr<const ProbedBuild> probed(const JobLaunch& launch) {
    return builds_.probed(launch);
  }
  // With these buffers after its own arguments. Returns its time in ms.
  double run_probed(const JobLaunch& launch, const Contents& contents,
                    const std::vector<cl::Buffer>& more, bool skips_barriers);

  // As the last launch left it.
  const KernelArguments& memory() const { return *memory_; }

 private:
  JobBuild& prepare(const JobLaunch& launch);
  std::string address_macros();
  void spoil_local_memory();
  void bind(cl::Kernel& kernel, const JobBuild& built, LocalSize size);
  double launch_ms(const cl::Kernel& kernel, const JobBuild& built, LocalSize size, double limit_s);

  ClContext context_;

  Watchdog& watchdog_;
  JobBuilds builds_;
  cl::Kernel empty_;
  cl::Kernel spoil_;
  cl_uint spoilings_ = 0;
  std::optional<KernelArguments> memory_;
  std::string memory_shape_;

  double last_ms_ = 0;
};

Loss timeout_loss(double limit_s);

}  // namespace embers
