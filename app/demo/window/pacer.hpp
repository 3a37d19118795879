#pragma once

#include "demo/status/scene_clock.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

// The live window's time: how far each frame moves the scene and the camera, and when the next is
// due.
class Pacer {
 public:
  // With `recorded_fps`, a frame lasts as long as it will in the recording, however long it took.
  Stride begin_frame(double speed, uint32_t recorded_fps);

  // Lets the time since the last frame go, as for a pause or a rebuild.
  void skip() { since_frame_ = {}; }

  void note_step(double ms) { step_ms_ = step_ms_ == 0 ? ms : 0.7 * step_ms_ + 0.3 * ms; }
  void forget_step_time() { step_ms_ = 0; }

  // How far the camera's sway goes on in this frame. It waits for a while after any input.
  double sway_seconds(bool stirred);

  // Returns the milliseconds until then. 0 fps is no limit.
  double schedule_next(double fps);
  // Until then, or for a moment if it is far off. Returns the milliseconds that are left.
  double sleep() const;

  double kept_share() const { return clock_.kept_share(); }

 private:
  SceneClock clock_;
  Stopwatch since_frame_;
  double frame_seconds_ = 0;
  double idle_seconds_ = 0;
  double step_ms_ = 0;  // 0 while it is not known
  Stopwatch::Clock::time_point next_due_;
};

}  // namespace embers
