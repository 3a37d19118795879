#pragma once

#include <cstdint>

namespace embers {

constexpr double frame_seconds = 1.0 / 60;

// What one frame does to keep the scene in time.
struct Stride {
  uint32_t steps = 1;
  float lead_steps = 0;  // from the last of them to the moment that the picture shows
};

// Keeps a scene of fixed steps in time with a clock, at any frame rate.
class SceneClock {
 public:
  // `seconds` have passed. Steps that take `step_ms` each are limited to what leaves a usable frame
  // rate; with 0 there is no limit.
  Stride advance(double seconds, double step_ms, double speed = 1);

  // Of the time that was lately due, the share that the scene has had.
  double kept_share() const { return kept_share_; }

 private:
  double owed_steps_ = 0;
  double last_steps_ = 1;
  double recent_due_ = 0;
  double recent_taken_ = 0;
  double kept_share_ = 1;
};

}  // namespace embers
