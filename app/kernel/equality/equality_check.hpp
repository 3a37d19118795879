// The one check of equality. docs/reference/methods.md says what its answer proves.
#pragma once

#include "kernel/counting/prober.hpp"
#include "measure/verdict/equality.hpp"

namespace embers {

class EqualityCheck {
 public:
  EqualityCheck(const DeviceFacts& device, WorkerLink& worker, Prober& prober)
      : device_(device), worker_(worker), prober_(prober) {}

  // The launch that others are compared with from now on. Throws Loss.
  ReferenceFacts take_reference(const JobLaunch& launch);

  // The whole check: on every input, with probes, and in another order.
  Equality compare(const JobLaunch& candidate);

  // With probes, on the given input alone. It is for a launch that is too long for the whole check,
  // which must then be made at a smaller size.
  Equality compare_once(const JobLaunch& candidate);

  // Its first steps, which are enough to turn most wrong candidates away, and which prove nothing.
  // Returns the candidate's time, and throws Loss with any difference. After one call, several
  // threads may call it at once, each with a worker of its own.
  double screen(const JobLaunch& candidate, WorkerLink& worker);

 private:
  const std::optional<JobLaunch>& reference_on(Input::Kind kind);
  std::optional<JobLaunch> admit(Input::Kind kind);
  bool takes(const JobLaunch& reference);
  std::optional<KernelError> error_of(JobLaunch launch, bool is_thorough);
  std::optional<Equality> find_fault(const JobLaunch& candidate);
  bool may_lack_barrier(const JobLaunch& candidate);
  std::string change_with_order(JobLaunch candidate);  // empty if there is none

  const DeviceFacts& device_;
  WorkerLink& worker_;
  Prober& prober_;

  // All that is known of one reference.
  struct Known {
    JobLaunch launch;
    ReferenceFacts facts;
    std::map<Input::Kind, std::optional<JobLaunch>> inputs;  // empty where it adds nothing
    std::set<size_t> spared_poison, spared_extremes;
    std::optional<std::optional<KernelError>> error;
    bool is_probed = true;
  } known_;
};

}  // namespace embers
