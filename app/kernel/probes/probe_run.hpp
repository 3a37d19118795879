#pragma once

#include "kernel/probes/probed.hpp"
#include "kernel/worker/job_runner.hpp"

namespace embers {

// Runs a launch with probes over its whole range, in this process. Throws Loss, InputError and
// Error.
Probed run_with_probes(JobRunner& runner, const JobLaunch& launch, const ProbeRequest& request);

}  // namespace embers
