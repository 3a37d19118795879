#pragma once

#include "kernel/job/job.hpp"
#include "kernel/job/signature.hpp"
#include "kernel/worker/messages.hpp"
#include "measure/device/program.hpp"

namespace embers {

// One version of a job's kernel, at one set of tuned values.
struct JobBuild {
  cl::Kernel kernel;
  Signature signature;
  KernelLimits limits;
  std::vector<ArgumentSpec> arguments;  // in the order of its own parameters
  std::vector<ArgumentSpec> memory;     // in that of `JobBuilds::parameters`, for every version
  Range global;
  std::array<size_t, 3> offset{};

  std::optional<RegisterUse> registers;  // once they have been asked for

  bool has_local_memory() const {
    return limits.local_bytes > 0 ||
           std::ranges::count(arguments, ArgumentSpec::Kind::local, &ArgumentSpec::kind) > 0;
  }
};

// Builds each on first use.
class JobBuilds {
 public:
  // With `by_group`, a launch of one work-group sees itself as a part of the whole range.
  JobBuilds(const ClContext& context, bool by_group) : context_(context), by_group_(by_group) {}

  // Throws InputError if it does not build, or the arguments do not fit.
  JobBuild& get(const JobLaunch& launch);

  // Version 0's, whatever its arguments are.
  Signature signature(const Defines& defines = {}) {
    return compile({.defines = defines}).signature;
  }

  std::vector<Job> versions;
  std::string addresses;  // macros that go before the source of later versions
  // Version 0's, then any that only version 1 has. Read-only if they are so in every version.
  std::vector<KernelParameter> parameters;

 private:
  std::string preamble(const JobLaunch& launch, const JobBuild& built) const;
  JobBuild compile(const JobLaunch& launch);
  void take_arguments(JobBuild& built, const JobLaunch& launch);
  void share_arguments(JobBuild& built, const JobLaunch& launch);

  const ClContext& context_;
  bool by_group_;
  OwnTypes types_;
  std::map<std::tuple<size_t, Defines, unsigned>, JobBuild> builds_;
};

}  // namespace embers
