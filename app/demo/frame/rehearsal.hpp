#pragma once

#include <deque>
#include <optional>

#include "demo/frame/engine.hpp"
#include "measure/runner.hpp"

namespace embers {

// Whole frames with other settings, on a copy of the running scene. They are drawn, but never
// shown. It must be destroyed on the thread that has the OpenGL context.
class Rehearsal {
 public:
  Rehearsal(const Engine& engine, Canvas canvas, const FrameInput& input, uint64_t room_bytes)
      : engine_(engine), canvas_(std::move(canvas)), input_(input), room_bytes_(room_bytes) {}

  // The scene, the device and the count must be those that are running. The first call copies the
  // particles, and throws NotTimed if there is no room for them.
  Case frame_with(const Settings& settings, Monitor& monitor);

 private:
  void take_room(uint64_t bytes);
  void set_up(Stage& stage, const Settings& settings, PathTrials trials, const TunedSizes& tuned,
              Monitor& monitor);
  double time_frame(const Stage& stage);

  const Engine& engine_;
  Canvas canvas_;
  FrameInput input_;
  uint64_t room_bytes_;
  std::unique_ptr<Simulation> copy_;
  std::deque<Stage> stages_;
  std::optional<Painter>
      other_painter_;  // one alone would compile its shaders at each change of renderer
};

}  // namespace embers
