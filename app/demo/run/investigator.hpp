#pragma once

#include <memory>
#include <tuple>

#include "demo/frame/engine.hpp"
#include "demo/status/mark.hpp"
#include "kernel/explain/explanation.hpp"
#include "kernel/fix/fix_outcome.hpp"
#include "labs/labs.hpp"
#include "measure/attendant.hpp"
#include "measure/background_job.hpp"

namespace embers {

// What the tasks write.
struct TaskResults {
  Measurements measured;
  std::vector<Explanation> explanations;
  std::optional<FixOutcome> fix;
  LabOutcome lab;  // the last one run
};

// Runs one experiment at a time beside the frames, and drops findings that a change has outdated.
class Investigator : public TaskResults {
 public:
  enum class Task { none, ceilings, diagnosis, sweep, explanation, fix, lab };

  Investigator(const Engine& engine, const Attendant& window) : engine_(engine), window_(window) {}

  // Call after each change.
  void follow(const Settings& settings, bool paused);

  // Any task but a lab, for `start` or to run at once.
  using Work = std::function<void(Monitor&)>;
  Work plan(Task task, const Canvas& canvas, const Summary& summary);

  // These end any other task first.
  void start(Task task, Work work);
  void start(const Lab& chosen, LabOptions options);
  void cancel();

  // Also waits until the task has given back its device memory.
  void stop();

  // Gives the task a turn. Returns it if it has just been completed; throws if it failed.
  Task lend(double spare_ms);

  // A cancelled task is busy until it has tidied up.
  bool busy() const { return job_ != nullptr; }
  Task task() const { return task_; }
  const BackgroundJob* job() const { return task_ == Task::none ? nullptr : job_.get(); }

  // For the UI, which is also drawn during a turn, while the task writes its results.
  const TaskResults& steady() const {
    return before_turn_ ? *before_turn_ : static_cast<const TaskResults&>(*this);
  }

  bool tried_explanation = false;  // with the present settings
  std::string kernel_to_fix;

 private:
  Work plan_for_job(Task task, const Summary& summary);
  void forget_verdict();
  bool give_turn(double ms);

  const Engine& engine_;
  const Attendant& window_;
  std::optional<TaskResults> before_turn_;
  size_t device_ = 0;
  std::tuple<ProgramSpec, uint64_t> sweep_scope_;
  std::tuple<Settings, std::vector<size_t>, bool> evidence_scope_;  // with local sizes, and paused
  Task task_ = Task::none;
  std::unique_ptr<BackgroundJob> job_;  // last: it writes the findings
};

}  // namespace embers
