#include "demo/window/pacer.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

namespace embers {

Stride Pacer::begin_frame(double speed, uint32_t recorded_fps) {
  frame_seconds_ = since_frame_.lap_ms() / 1000;
  if (recorded_fps == 0)
    return clock_.advance(frame_seconds_, step_ms_ > 0 ? step_ms_ : HUGE_VAL, speed);
  frame_seconds_ = 1.0 / recorded_fps;
  return clock_.advance(frame_seconds_, 0, speed);
}

double Pacer::sway_seconds(bool stirred) {
  constexpr double wait_seconds = 3;
  constexpr double easing_seconds = 3;
  idle_seconds_ = stirred ? 0 : idle_seconds_ + frame_seconds_;
  return std::min(frame_seconds_, 0.1) *
         std::clamp((idle_seconds_ - wait_seconds) / easing_seconds, 0.0, 1.0);
}

double Pacer::schedule_next(double fps) {
  const std::chrono::nanoseconds period(fps > 0 ? std::llround(1e9 / fps) : 0);
  const auto now = Stopwatch::Clock::now();
  next_due_ = std::max<Stopwatch::Clock::time_point>(next_due_ + period, now);
  return std::chrono::duration<double, std::milli>(next_due_ - now).count();
}

double Pacer::sleep() const {
  std::this_thread::sleep_until(
      std::min(next_due_, Stopwatch::Clock::now() + std::chrono::milliseconds(35)));
  return std::chrono::duration<double, std::milli>(next_due_ - Stopwatch::Clock::now()).count();
}

}  // namespace embers
