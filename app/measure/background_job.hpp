#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "measure/monitor.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

// A measurement on a thread of its own that takes turns with the frame, so that neither is timed
// while the other runs. Outside `aside` the owner is waiting in `lend`, so the work may write the
// owner's data without a lock. What the work has captured is destroyed on the owner's thread.
class BackgroundJob final : Monitor {
 public:
  explicit BackgroundJob(std::function<void(Monitor&)> work);
  ~BackgroundJob() override;

  // Gives the job a turn of about `ms`; returns at once while it is busy aside. False once it has
  // ended. Throws what the work threw, unless it was cancelled.
  // It calls `attend` now and then, which must not touch what the work writes.
  bool lend(
      double ms, const std::function<void()>& attend = [] {});

  // The work writes nothing more after this.
  void cancel() { cancelled_ = true; }

  const std::string& stage() const { return stage_; }
  double share_of_stage() const { return share_; }

 private:
  enum class State { aside, waiting, running, ended };

  bool checkpoint() override;
  void aside(const std::function<void()>& work) override;
  void on_owners_thread(const std::function<void()>& work) override;
  void begin_stage(std::string_view what) override;
  void progress(double share) override { share_ = share; }
  void enter(State state);
  void await_turn();

  std::function<void(Monitor&)> work_;
  std::packaged_task<void()> errand_;  // for the owner, while it is valid
  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::aside;
  std::atomic<bool> cancelled_ = false;
  Stopwatch turn_;
  double turn_ms_ = 0;
  std::string stage_ = "Starting";
  double share_ = 0;
  std::exception_ptr failure_;
  std::thread thread_;  // last: it uses all of the above
};

}  // namespace embers
