#pragma once

#include <memory>
#include <tuple>

#include "diagnose/explanation.hpp"
#include "frame/engine.hpp"
#include "labs/labs.hpp"
#include "measure/attendant.hpp"
#include "measure/background_job.hpp"

namespace embers {

// Runs one experiment at a time beside the frames, and drops findings that a change has outdated.
class Investigator {
 public:
  enum class Task { none, ceilings, diagnosis, sweep, explanation, lab };

  Investigator(const Engine& engine, const Attendant& window) : engine_(engine), window_(window) {}

  // Call after each change.
  void follow(const Settings& settings, bool paused);

  // Any task but a lab, for `start` or to run at once.
  using Work = std::function<void(Monitor&)>;
  Work plan(Task task, const Canvas& canvas, const Summary& summary);

  // These end any other task first.
  void start(Task task, Work work);
  void start(const Lab& lab, LabOptions options);
  void cancel();

  // Also waits until the task has given back its device memory.
  void stop();

  // Gives the task a turn. Returns it if it has just been completed; throws if it failed.
  Task lend(double spare_ms);

  // A cancelled task is busy until it has tidied up.
  bool busy() const { return job_ != nullptr; }
  Task task() const { return task_; }
  const BackgroundJob* job() const { return task_ == Task::none ? nullptr : job_.get(); }

  // For the UI, which is also drawn during a turn, while the task writes the two below.
  const Findings& steady_findings() const { return before_turn_ ? before_turn_->first : findings; }
  std::span<const Explanation> steady_explanations() const {
    return before_turn_ ? before_turn_->second : explanations;
  }

  Findings findings;
  std::vector<Explanation> explanations;
  bool tried_explanation = false;  // with the present settings

 private:
  void forget_verdict();
  bool give_turn(double ms);

  const Engine& engine_;
  const Attendant& window_;
  std::optional<std::pair<Findings, std::vector<Explanation>>> before_turn_;
  size_t device_ = 0;
  std::tuple<ProgramSpec, uint64_t> sweep_scope_;
  std::tuple<Settings, std::vector<size_t>, bool> evidence_scope_;  // with local sizes, and paused
  Task task_ = Task::none;
  std::unique_ptr<BackgroundJob> job_;  // last: it writes the findings
};

}  // namespace embers
