#pragma once

#include "demo/render/gl_timer.hpp"
#include "demo/render/painter.hpp"
#include "demo/scenes/simulation.hpp"
#include "demo/sharing/shared_buffers.hpp"
#include "demo/status/frame_clock.hpp"
#include "measure/monitor.hpp"

namespace embers {

// A scene that is ready for its frames.
struct Stage {
  std::unique_ptr<Simulation> simulation;
  std::shared_ptr<SharedBuffers> output;
  Interop interop = Interop::automatic;
  Renderer renderer = Renderer::automatic;
};

// Where a frame is drawn, and how.
struct Canvas {
  Camera camera;
  Look look;  // `draw` adds the scene's part
  GLuint framebuffer = 0;
  GlTimer* timer = nullptr;  // for the drawing; may be null
};

// Acquire, run, release, draw. It leaves OpenGL drawing, and returns what it launched.
Launches run_frame(const Stage& stage, FrameInput input, Painter& painter, const Canvas& canvas,
                   FrameClock& clock, Monitor& window);

// The last of those alone.
void draw(const Stage& stage, Painter& painter, const Canvas& canvas);

// The first three alone, with the kernels run so many times.
void run_undrawn(const Stage& stage, const FrameInput& input, uint32_t times, Monitor& window);

// A frame as a camera sees it, with the mouse force along the ray through the pixel `aim`.
FrameInput input_through(const Camera& camera, glm::vec2 aim, float pull);

// With no button held: the force is off, or kept on at the centre of the view.
inline FrameInput idle_input(const Camera& camera, const Simulation& simulation) {
  return input_through(camera, camera.centre(), simulation.held_pull());
}

}  // namespace embers
