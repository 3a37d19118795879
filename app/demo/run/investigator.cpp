#include "demo/run/investigator.hpp"

#include <algorithm>
#include <utility>

#include "demo/experiments/investigation.hpp"
#include "demo/experiments/job_inquiry.hpp"
#include "demo/frame/rehearsal.hpp"
#include "kernel/explain/explain.hpp"

namespace embers {

void Investigator::follow(const Settings& settings, bool paused) {
  const Simulation& simulation = *engine_.stage().simulation;
  const auto renew = [](auto& scope, std::remove_reference_t<decltype(scope)> now) {
    return std::exchange(scope, now) != now;
  };
  Settings work = settings;
  work.take({}, beside_kernels);
  const bool new_device = renew(device_, simulation.context.device.index);
  const bool new_job = renew(sweep_scope_, {simulation.spec, simulation.count}) || new_device;
  if (!renew(evidence_scope_, {work, simulation.local_sizes, paused}) && !new_job) return;

  if (new_device || task_ == Task::diagnosis || task_ == Task::explanation || task_ == Task::fix ||
      (new_job && task_ == Task::sweep))
    cancel();
  if (new_device) static_cast<TaskResults&>(*this) = {};
  if (new_job) measured.sweeps.clear();
  forget_verdict();
}

void Investigator::forget_verdict() {
  measured.evidence.clear();
  measured.remedies.reset();
  explanations.clear();
  fix.reset();
  tried_explanation = false;
}

Investigator::Work Investigator::plan_for_job(Task task, const Summary& summary) {
  engine_.recall_memory();
  const auto inquiry = engine_.window().make_aside([&] {
    return std::make_shared<JobInquiry>(
        dynamic_cast<const JobSimulation&>(*engine_.stage().simulation), summary);
  });
  return [this, task, inquiry, kernel = kernel_to_fix](Monitor& monitor) {
    if (task == Task::fix) {
      fix = inquiry->fix(kernel, monitor);
    } else if (task == Task::explanation) {
      inquiry->explain(measured, explanations, monitor);
    } else {
      inquiry->sweep(task == Task::sweep, measured, monitor);
      if (task == Task::diagnosis) measured.remedies.emplace();
    }
  };
}

Investigator::Work Investigator::plan(Task task, const Canvas& canvas, const Summary& summary) {
  const Status& status = engine_.status();
  if (status.is_job && task != Task::ceilings) return plan_for_job(task, summary);
  const uint64_t usable = usable_bytes(status.device());
  const uint64_t room_bytes = (usable - std::min(status.device_bytes, usable)) / 2;
  // Past this much state, the kernels are timed on a scale model.
  const uint64_t most_bytes = status.device().shares_host_memory() ? gibi / 2 : 4 * gibi;
  Inquiry inquiry{
      .simulation = [this]() -> const Simulation& { return *engine_.stage().simulation; },
      .settings = std::get<Settings>(evidence_scope_),
      .input = idle_input(canvas.camera, *engine_.stage().simulation),
      .room_bytes = std::clamp(room_bytes, 16 * mebi, most_bytes),
      .examines = task == Task::diagnosis || task == Task::explanation};
  inquiry.input.moving = !std::get<bool>(evidence_scope_) || task == Task::sweep;
  if (task == Task::sweep) inquiry.sweep.emplace();
  if (task == Task::fix) {
    inquiry.input.moving = true;
    return [this, inquiry, kernel = kernel_to_fix](Monitor& monitor) {
      fix = fix_scene(inquiry, kernel, monitor);
    };
  }
  if (task == Task::explanation) {
    return [this, inquiry](Monitor& monitor) mutable {
      if (inquiry.input.moving) investigate(inquiry, measured, monitor);
      inquiry.input.moving = true;
      explain_scene(inquiry, measured, monitor, explanations);
    };
  }
  const auto rehearsal = std::make_shared<Rehearsal>(engine_, canvas, inquiry.input, room_bytes);
  return [this, inquiry, rehearsal, summary](Monitor& monitor) {
    investigate(inquiry, measured, monitor);
    if (!inquiry.examines) return;
    measured.remedies = race_remedies(
        inquiry.settings,
        likely_remedies(inquiry.simulation(), inquiry.settings, engine_.status(), summary,
                        measured),
        [&](const Settings& changed) { return rehearsal->frame_with(changed, monitor); }, monitor);
  };
}

void Investigator::start(Task task, Work work) {
  stop();
  task_ = task;
  // A sweep may find a better rival.
  if (task == Task::sweep || (task == Task::diagnosis && measured.remedies)) forget_verdict();
  if (task == Task::explanation) explanations.clear();
  if (task == Task::explanation || task == Task::fix) fix.reset();
  tried_explanation |= task == Task::explanation;
  if (task == Task::sweep) measured.sweeps.clear();
  job_ = std::make_unique<BackgroundJob>(std::move(work));
}

void Investigator::start(const Lab& chosen, LabOptions options) {
  start(Task::lab, [this, &chosen, own = engine_.stage().simulation->context.with_own_queue(),
                    options = std::move(options)](Monitor& monitor) {
    run_lab(chosen, own, options, monitor, lab);
  });
}

void Investigator::cancel() {
  if (job_) job_->cancel();
  task_ = Task::none;
}

void Investigator::stop() {
  cancel();
  while (job_ && give_turn(8)) window_.attend();
  job_.reset();
}

bool Investigator::give_turn(double ms) try {
  before_turn_.emplace(*this);
  const bool goes_on = job_->lend(ms, [&] { window_.attend(); });
  before_turn_.reset();
  return goes_on;
} catch (const std::exception&) {
  before_turn_.reset();
  throw;
}

Investigator::Task Investigator::lend(double spare_ms) {
  // The least that a task gets of each frame. The results of a lab or an explanation hide the
  // scene.
  const double least_ms =
      task_ == Task::lab || task_ == Task::explanation || task_ == Task::fix ? 40 : 12;
  try {
    if (!job_ || give_turn(std::max(spare_ms, least_ms))) return Task::none;
  } catch (const std::exception&) {
    job_.reset();
    task_ = Task::none;
    if (lab.groups.empty()) lab = {};
    throw;
  }
  job_.reset();
  return std::exchange(task_, Task::none);
}

}  // namespace embers
