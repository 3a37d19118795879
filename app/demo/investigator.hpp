#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "experiments/diagnosis.hpp"
#include "labs/labs.hpp"
#include "measure/background_job.hpp"

namespace embers {

// Runs one experiment at a time beside the frames, and drops findings that a change has outdated.
class Investigator {
 public:
  enum class Task { none, diagnosis, sweep, lab };

  // Call after each change of the simulation.
  void follow(const Simulation& simulation);

  // These end any other task first.
  void start(Task task, ProbeSubject subject);
  void start(const Lab& lab, const ClContext& context, LabOptions options);
  void cancel();

  // Also waits until the task has given back its device memory.
  void stop();

  // Gives the task a turn. Returns it if it has just been completed; throws if it failed.
  Task lend(double ms);

  // A cancelled task is busy until it has tidied up.
  bool busy() const { return job_ != nullptr; }
  Task task() const { return task_; }
  const BackgroundJob* job() const { return task_ == Task::none ? nullptr : job_.get(); }

  // One diagnosis is tried for each change.
  bool wants_diagnosis() const { return !busy() && !tried_diagnosis_; }

  Findings& findings() { return findings_; }
  const Findings& findings() const { return findings_; }

 private:
  using SweepScope = std::tuple<ProgramSpec, uint64_t>;
  using EvidenceScope = std::tuple<size_t, std::vector<double>, Size>;

  size_t device_ = 0;
  SweepScope sweep_scope_;
  EvidenceScope evidence_scope_;
  Findings findings_;
  bool tried_diagnosis_ = false;
  Task task_ = Task::none;
  std::unique_ptr<BackgroundJob> job_;  // last: it writes the findings
};

}  // namespace embers
