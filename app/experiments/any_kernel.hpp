// The sweep of a kernel that is no scene's, with the arguments that the user describes.
#pragma once

#include <string>
#include <vector>

#include "compute/context.hpp"
#include "diagnose/evidence.hpp"
#include "experiments/argument_spec.hpp"

namespace embers {

struct KernelLaunch {
  std::string entry;  // may be empty if the file has one kernel
  Range global;
  std::optional<LocalSize> local;  // the size that it is written for, and whose output is right
  std::vector<ArgumentSpec> arguments;
  Work work;  // as far as the user has counted it
};

struct KernelStudy {
  KernelSweep sweep;
  Evidence evidence;  // at the launch's local size, or else the winner's
  std::vector<Warning> warnings;
};

// Takes the kernel file, build and options from `settings`.
KernelStudy study_kernel(const ClContext& context, const Settings& settings,
                         const KernelLaunch& launch, const SweepEffort& effort, Monitor& monitor);

}  // namespace embers
