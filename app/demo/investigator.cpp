#include "demo/investigator.hpp"

#include <utility>

namespace embers {

void Investigator::follow(const Simulation& simulation) {
  const size_t device = simulation.context.device.index;
  const SweepScope sweep_scope{simulation.program->spec, simulation.state->count};
  const EvidenceScope evidence_scope{simulation.local_size, simulation.parameters,
                                     simulation.picture};
  const bool new_device = std::exchange(device_, device) != device;
  const bool new_job = std::exchange(sweep_scope_, sweep_scope) != sweep_scope || new_device;
  if (std::exchange(evidence_scope_, evidence_scope) == evidence_scope && !new_job) return;

  if (new_device || task_ == Task::diagnosis || (new_job && task_ == Task::sweep)) cancel();
  if (new_device) findings_ = {};
  if (new_job) findings_.sweeps.clear();
  findings_.evidence.reset();
  tried_diagnosis_ = false;
}

void Investigator::start(Task task, ProbeSubject subject) {
  stop();
  task_ = task;
  tried_diagnosis_ = task == Task::diagnosis;  // a sweep may find a better rival
  if (task == Task::sweep) findings_.sweeps.clear();
  job_ =
      std::make_unique<BackgroundJob>([this, task, subject = std::move(subject)](Monitor& monitor) {
        (task == Task::sweep ? tune : diagnose)(subject, findings_, monitor);
      });
}

void Investigator::start(const Lab& lab, const ClContext& context, LabOptions options) {
  stop();
  task_ = Task::lab;
  job_ = std::make_unique<BackgroundJob>(
      [this, &lab, own = context.with_own_queue(), options = std::move(options)](Monitor& monitor) {
        run_lab(lab, own, options, monitor, findings_.lab);
      });
}

void Investigator::cancel() {
  if (job_) job_->cancel();
  if (task_ == Task::diagnosis) tried_diagnosis_ = false;
  task_ = Task::none;
}

void Investigator::stop() {
  cancel();
  job_.reset();
}

Investigator::Task Investigator::lend(double ms) {
  try {
    if (!job_ || job_->lend(ms)) return Task::none;
  } catch (const std::exception&) {
    job_.reset();
    task_ = Task::none;
    throw;
  }
  job_.reset();
  return std::exchange(task_, Task::none);
}

}  // namespace embers
