#pragma once

#include "kernel/job/job.hpp"
#include "kernel/job/signature.hpp"
#include "kernel/probes/plan.hpp"
#include "kernel/source/device_macros.hpp"
#include "kernel/worker/messages.hpp"
#include "measure/device/program.hpp"

namespace embers {

struct ProbedBuild {
  std::shared_ptr<const Source> source;
  const Node* kernel = nullptr;
  ProbePlan plan;
  // By the macros that go before its text.
  std::map<std::string, cl::Kernel> kernels;
};

// One version of a job's kernel, at one set of tuned values.
struct JobBuild {
  cl::Kernel kernel;
  Signature signature;
  KernelLimits limits;
  std::vector<ArgumentSpec> arguments;  // in the order of its own parameters
  std::vector<ArgumentSpec> memory;     // in that of `JobBuilds::parameters`, for every version
  Range global;
  std::array<size_t, 3> offset{};
  bool pads = false;
  // Local memory that the driver leaves out of `limits`. If the source cannot be read, some is
  // assumed.
  enum class Unreported { none, some, array } unreported = Unreported::none;

  Program program;

  // Once they have been asked for.
  std::optional<RegisterUse> registers;
  std::shared_ptr<ProbedBuild> probed;

  // The driver may choose any size up to the kernel's limit, and local memory must allow for it.
  size_t largest_group(LocalSize size) const {
    return size.by_driver() ? std::min<uint64_t>(limits.reported_limit, global.total())
                            : size.total();
  }

  bool has_local_memory() const {
    return limits.local_bytes > 0 || unreported != Unreported::none ||
           std::ranges::count(arguments, ArgumentSpec::Kind::local, &ArgumentSpec::kind) > 0;
  }
};

// Any kernel, over the range of `built`.
Enqueued enqueue_range(const ClContext& context, const cl::Kernel& kernel, const JobBuild& built,
                       LocalSize size);

// Builds each on first use.
class JobBuilds {
 public:
  explicit JobBuilds(const ClContext& context) : context_(context), macros_(context) {}

  // Throws InputError if it does not build, or the arguments do not fit.
  JobBuild& get(const JobLaunch& launch);

  // For a caller that matches the arguments itself, and fills them in.
  JobBuild& without_arguments(const JobLaunch& launch) {
    return builds_
        .emplace(std::tuple(launch.version, launch.defines, launch.order), compile(launch))
        .first->second;
  }

  // Version 0's, whatever its arguments are.
  Signature signature(const Defines& defines = {}) {
    return compile({.defines = defines}).signature;
  }

  // These throw Error where Clang is missing, or cannot read it.
  std::shared_ptr<const Source> source(const JobLaunch& launch);
  const std::shared_ptr<ProbedBuild>& probed(const JobLaunch& launch);
  // For any local size, or for just that one. Throws InputError if it does not build.
  cl::Kernel& probed_kernel(const JobLaunch& launch, LocalSize size, bool skips_barriers);

  std::vector<Job> versions;
  std::string addresses;  // macros that go before the source of later versions
  // Version 0's, then any that only version 1 has. Read-only if they are so in every version.
  std::vector<KernelParameter> parameters;
  std::vector<Warning> warnings;

 private:
  std::string preamble(const JobLaunch& launch) const;
  Program build(const JobLaunch& launch, const std::string& text, const std::string& options) const;
  std::shared_ptr<const Source> source_or_null(const JobLaunch& launch);
  bool driver_reports_tiles();
  JobBuild::Unreported unreported_memory(const JobLaunch& launch, const std::string& entry);
  JobBuild compile(const JobLaunch& launch);
  void take_arguments(JobBuild& built, const JobLaunch& launch);
  void share_arguments(JobBuild& built, const JobLaunch& launch);

  const ClContext& context_;
  MacroAsker macros_;
  std::map<std::pair<size_t, Defines>, std::shared_ptr<const Source>> sources_;
  OwnTypes types_;
  std::optional<bool> reports_tiles_;
  // The steps of a job are versions with one source.
  std::tuple<std::string, std::string, Build> last_built_;
  Program last_program_;
  std::map<std::tuple<size_t, Defines, unsigned>, JobBuild> builds_;
};

}  // namespace embers
