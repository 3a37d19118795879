#pragma once

#include <chrono>

namespace embers {

class Stopwatch {
 public:
  using Clock = std::chrono::steady_clock;

  double elapsed_ms() const { return Milliseconds(Clock::now() - start_).count(); }

  // Restarts at the instant it reads, so consecutive laps lose no time between them.
  double lap_ms() {
    const Clock::time_point previous = start_;
    start_ = Clock::now();
    return Milliseconds(start_ - previous).count();
  }

 private:
  using Milliseconds = std::chrono::duration<double, std::milli>;
  Clock::time_point start_ = Clock::now();
};

}  // namespace embers
