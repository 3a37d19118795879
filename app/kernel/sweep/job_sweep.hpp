// `embers sweep` on any kernel.
#pragma once

#include "base/files/json.hpp"
#include "kernel/job/job.hpp"
#include "kernel/sweep/study.hpp"
#include "measure/device/device.hpp"
#include "measure/verdict/equality.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

// Two versions of a kernel, each at its best local size, from one race on the same inputs.
struct VersionRace {
  std::string old_file;
  KernelSweep old_sweep;
  Candidate old_best;
  Candidate new_best;
  Candidate old_launch;  // at the local size that the user gave, or else at the driver's
  Change change = Change::same;
  bool differs_from_launch = false;  // in time, beyond the noise
  Equality output;

  bool was_run() const { return old_best.result.timed(); }
  double speedup_over_launch() const {
    return old_launch.result.ms.median / new_best.result.ms.median;
  }
  double speedup() const { return old_best.result.ms.median / new_best.result.ms.median; }
};

struct JobRequest {
  SweepEffort effort;
  std::optional<Job> job;  // a launch of any kernel, in place of a scene
  std::filesystem::path saved_job;
  Job::List saved_outputs;  // NAME=FILE
  struct {
    std::shared_ptr<const KernelFile> kernel;
    std::string entry, global, local;  // where they are not the job's
  } against;
};

struct SweepOutcome {
  DeviceFacts device;
  std::string subject;    // what was swept, in words
  Json details;           // the same, as keys of the report
  Measurements measured;  // the slowest kernel's sweep comes first
  std::optional<RooflinePoint> point;
  std::optional<VersionRace> against;
  std::vector<Warning> warnings;
};

// `outcome` grows as it goes.
void sweep_job(const JobRequest& request, const Device& device, SweepOutcome& outcome,
               Monitor& monitor);

// Throws Error for what should end in exit status 1.
void require_sound_job(const Job& job, const SweepOutcome& outcome);

void save_job_if_asked(const Job& job, const std::filesystem::path& path);

// Both sweeps must have a fastest candidate. `old_launch` is the reference of the old version's,
// and the study still has that of the new one's.
void race_versions(Study& study, const JobLaunch& old_launch, const KernelSweep& new_sweep,
                   VersionRace& found);

}  // namespace embers
