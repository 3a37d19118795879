#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "measure/device/opencl.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

// OpenCL cannot stop a kernel, so `give_up` must end the process. For the same reason a watchdog is
// never destroyed.
class Watchdog {
 public:
  explicit Watchdog(std::function<void(double limit_s)> give_up) : give_up_(std::move(give_up)) {
    std::thread([this] {
      for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) look();
    }).detach();
  }

  // 0 disarms it. The time runs from the start of `command`, if there is one: a CPU's driver may
  // first compile the kernel for its local size.
  void arm(double limit_s, const cl::Event* command = nullptr) {
    const std::lock_guard lock(mutex_);
    limit_s_ = limit_s;
    command_ = command != nullptr ? (*command)() : nullptr;
    armed_ = running_ = {};
  }

 private:
  void look() {
    constexpr double longest_compile_ms = 30'000;
    const std::lock_guard lock(mutex_);
    if (limit_s_ == 0) return;
    cl_int status = CL_RUNNING;
    if (command_ != nullptr)
      clGetEventInfo(command_, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (status > CL_RUNNING && armed_.elapsed_ms() < longest_compile_ms) running_ = {};
    if (running_.elapsed_ms() > 1000 * limit_s_) give_up_(limit_s_);
  }

  std::function<void(double)> give_up_;
  std::mutex mutex_;
  double limit_s_ = 0;
  cl_event command_ = nullptr;
  Stopwatch armed_;
  Stopwatch running_;
};

}  // namespace embers
