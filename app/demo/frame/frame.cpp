// One frame: OpenCL writes into buffers that OpenGL then draws. interop/gl_sharing.cpp has the
// calls behind `acquire` and `release`.
#include "demo/frame/frame.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace embers {
namespace {

Launches enqueue_kernels(const Stage& stage, const FrameInput& input, Monitor& window) {
  return window.make_aside([&] { return stage.simulation->run(input, stage.output->cl()); });
}

void add_spans(FrameClock& clock, const Launches& launches, double enqueued_ms);

}  // namespace

// The two APIs take turns. With a second buffer the next frame's kernels could overlap the drawing,
// but that gains next to nothing on a GPU and loses on a CPU. It also shows each frame one late,
// and mixes drawing into the kernels' times.
Launches run_frame(const Stage& stage, FrameInput input, Painter& painter, const Canvas& canvas,
                   FrameClock& clock, Monitor& window) {
  input.gain = static_cast<float>(std::exp2(canvas.look.exposure_stops));
  input.glow = static_cast<float>(canvas.look.glow);
  input.hidden_columns = canvas.look.hidden_columns(canvas.camera.size());
  clock.lap(Timing::other);

  // Acquire: once OpenGL has finished with the buffers, they are OpenCL's.
  interop::Turn turn = stage.output->acquire();
  clock.lap(Timing::acquire);

  // Run: the kernels move the particles, and write straight into those buffers. Work `aside`
  // leaves the window free to answer, however long it takes.
  const double enqueued_ms = clock.now_ms();
  Launches launches = enqueue_kernels(stage, input, window);

  // Release: it is queued behind the kernels at once, so that the device goes straight on to it.
  // That saves NVIDIA 0.3 ms a frame.
  turn.enqueue_release();
  window.aside([&] { launches.back().event.wait(); });
  clock.lap(Timing::wait);
  turn.release();
  clock.lap(Timing::release);
  add_spans(clock, launches, enqueued_ms);
  clock.lap(Timing::other);

  // Draw: the buffers are OpenGL's again.
  clock.add({Timing::draw, clock.now_ms(), 0});  // its length comes with the timer query
  draw(stage, painter, canvas);
  glFlush();  // the GPU starts while the UI is being submitted
  clock.lap(Timing::gl);
  return launches;
}

void draw(const Stage& stage, Painter& painter, const Canvas& canvas) {
  Look look = canvas.look;
  look.particles = stage.simulation->count;
  look.streaks = stage.simulation->draws_streaks() ? 0 : stage.simulation->streaks();
  look.style = stage.simulation->style;
  look.palette = stage.simulation->palette;
  look.vertices = stage.simulation->vertex_layout();
  if (canvas.timer != nullptr) canvas.timer->begin();
  painter.draw(stage.renderer, stage.output->gl(), canvas.camera, look, canvas.framebuffer);
  if (canvas.timer != nullptr) GlTimer::end();
}

void run_undrawn(const Stage& stage, const FrameInput& input, uint32_t times, Monitor& window) {
  const interop::Turn turn = stage.output->acquire();
  for (; times > 0; --times) {
    const Launches launches = enqueue_kernels(stage, input, window);
    if (times == 1) window.aside([&] { launches.back().event.wait(); });
  }
}

FrameInput input_through(const Camera& camera, glm::vec2 aim, float pull) {
  const glm::vec3 direction = glm::normalize(camera.rays() * glm::vec3(aim, 1));
  return {.projection = camera.projection_rows(),
          .focal_pixels = camera.focal_pixels(),
          .pixels_per_metre = camera.pixels_per_metre(),
          .ray_origin = {camera.eye().x, camera.eye().y, camera.eye().z},
          .ray_direction = {direction.x, direction.y, direction.z},
          .pull = pull};
}

namespace {

// The two clocks have no common zero, so the first enqueue stands in for one. Kernels that the host
// timed, or that ran in pieces, follow one another.
void add_spans(FrameClock& clock, const Launches& launches, double enqueued_ms) {
  const bool by_events = std::ranges::none_of(
      launches, [](const Launch& launch) { return launch.host_ms || launch.earlier_ms > 0; });
  const cl_ulong zero_ns = launches.front().event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
  double start_ms = enqueued_ms;
  for (const Launch& launch : launches) {
    if (by_events) {
      const cl_ulong start_ns = launch.event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
      start_ms = enqueued_ms + launch.clock_scale *
                                   static_cast<double>(std::max(start_ns, zero_ns) - zero_ns) / 1e6;
    }
    const double ms = launch.ms();
    clock.add({launch.timing, start_ms, ms, launch.kernel});
    start_ms += ms;
  }
}

}  // namespace
}  // namespace embers
