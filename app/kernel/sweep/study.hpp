// What every study of a job works with.
#pragma once

#include "kernel/counting/memory_check.hpp"
#include "kernel/equality/equality_check.hpp"
#include "measure/device/device.hpp"
#include "measure/verdict/evidence.hpp"

namespace embers {

struct Study {
  Study(const Device& chosen, const Job& job, SweepEffort how_hard, Monitor& watcher)
      : device(chosen),
        effort(std::move(how_hard)),
        monitor(watcher),
        worker(chosen.index, {job}),
        prober(chosen, worker),
        memory_check(prober),
        equality(chosen.facts, worker, prober) {}

  bool on_cpu() const { return device.facts.type == DeviceType::cpu; }

  // Takes the reference, with the warnings that it gives rise to. Throws Loss.
  void take_reference(const JobLaunch& launch);

  // Its first run is screened against the reference, in `where` or else in this study's worker.
  Case checked_case(JobLaunch launch, WorkerLink* where = nullptr);
  Case plain_case(const JobLaunch& launch);

  // Leaves the sweep with a winner only if that one's output is the same as the reference's.
  void crown(size_t version, KernelSweep& sweep);

  Resources resources(const JobLaunch& launch);
  // Of the job's own version, with these tuned values.
  void explain_sizes(KernelSweep& sweep, const Defines& defines);
  // The launch beside an empty kernel, another local size, and its release or debug twin.
  Evidence examine(const JobLaunch& launch, LocalSize rival, const KernelFacts& facts,
                   const Work& work, bool with_debug);

  void warn(Warning warning);
  Loss difference_loss(const JobLaunch& launch, std::string_view difference) const;

  const Device& device;
  SweepEffort effort;
  Monitor& monitor;
  WorkerLink worker;
  Prober prober;
  MemoryCheck memory_check;
  EqualityCheck equality;
  JobLaunch reference_launch;
  ReferenceFacts reference;
  std::vector<Warning> warnings;
};

// From which nobody waits for the thirty runs of a race or a comparison.
constexpr double long_launch_ms = 250;

constexpr const char* interrupted_reason = "the sweep was interrupted.";

// Where most candidates differ from the reference, that is as likely to be the wrong one.
bool most_differ(const KernelSweep& sweep);

// Checks and times one version of the job's kernel at each local size. `sweep` grows as it goes, so
// that it has something to show if this is cancelled.
void sweep_sizes(Study& study, size_t version, const KernelFacts& facts, KernelSweep& sweep);

// Searches the values of --tune, and the local sizes where the job names none. `sweep` grows as it
// goes.
void tune(Study& study, KernelSweep& sweep);

// Of the first combination that builds and fits its range. Throws the first one's InputError.
KernelFacts describe_any(Study& study, const Job::List& outputs);

// The one that the kernel requires, or else the one that the job names. Throws InputError if it
// does not fit the range.
std::optional<LocalSize> own_size(const Job& job, const Defines& tuning, const KernelFacts& facts);

// Those to sweep, with the job's own among them.
std::vector<LocalSize> sizes_to_sweep(const Job& job, const Defines& tuning,
                                      const KernelFacts& facts, const DeviceFacts& device,
                                      bool exhaustive);

// `size`, or for the driver's choice, which OpenCL does not reveal, one that a GPU might choose.
LocalSize named_size(const Job& job, LocalSize size, const KernelFacts& facts,
                     const DeviceFacts& device, const Defines& tuning = {});

// Throws InputError for a macro of --tune whose value cannot change the kernel or its launch.
void require_live_macros(Study& study, std::string_view entry);

}  // namespace embers
