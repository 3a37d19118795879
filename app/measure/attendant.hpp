#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <string>
#include <thread>

#include "measure/monitor.hpp"

namespace embers {

// Keeps a window answering while its own thread waits for OpenCL. Work `aside` runs on a helper
// thread, and the caller meanwhile calls `attend` every few milliseconds. The work must make no
// OpenGL call, and `attend` must touch nothing that the work uses.
class Attendant final : public Monitor {
 public:
  // With nothing to attend to, work runs on the caller's thread.
  explicit Attendant(std::function<void()> attend = nullptr) : attend_(std::move(attend)) {}
  ~Attendant() override;

  void aside(const std::function<void()>& work) override;

  // Names the next work aside.
  void begin_stage(std::string_view what) override { stage_ = what; }
  const std::string& stage() const { return stage_; }

  void attend() const {
    if (attend_) attend_();
  }

 private:
  void serve();

  std::function<void()> attend_;
  std::string stage_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::packaged_task<void()> work_;  // for the helper, while it is valid
  bool closing_ = false;
  std::thread helper_;
};

}  // namespace embers
