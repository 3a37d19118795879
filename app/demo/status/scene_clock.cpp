#include "demo/status/scene_clock.hpp"

#include <algorithm>
#include <cmath>

namespace embers {
namespace {

// The range is wider than a step, so that jitter at 60 fps does not turn one step a frame into
// none and two. It lies mostly behind, because looking ahead shows particles through the floor.
constexpr double least_lead = -1.2;
constexpr double most_lead = 0.3;

constexpr double most_owed_steps = 30;  // a longer stall is not made up for
constexpr double catching_up_ms = 24;
constexpr double hopeless_step_ms = 14;
constexpr double steps_to_judge = 45;

}  // namespace

Stride SceneClock::advance(double seconds, double step_ms, double speed) {
  const double room_ms = std::max(catching_up_ms, 500 * seconds);
  const double due = speed * seconds / frame_seconds;
  owed_steps_ += std::min(due, 1.5 * speed / frame_seconds);  // as after the machine has slept
  double steps = last_steps_;
  if (owed_steps_ - steps < least_lead || owed_steps_ - steps > most_lead)
    steps = std::max(std::round(owed_steps_ - (least_lead + most_lead) / 2), 0.0);
  if (step_ms > 0)
    steps = std::min(steps, step_ms > hopeless_step_ms ? 1 : 1 + std::floor(room_ms / step_ms));
  owed_steps_ = std::min(owed_steps_ - steps, most_owed_steps);
  last_steps_ = steps;

  recent_due_ += due;
  recent_taken_ += steps;
  if (recent_due_ >= steps_to_judge) {
    kept_share_ = std::min(recent_taken_ / recent_due_, 1.0);
    recent_due_ = recent_taken_ = 0;
  }
  return {static_cast<uint32_t>(steps),
          static_cast<float>(std::clamp(owed_steps_, least_lead, most_lead))};
}

}  // namespace embers
