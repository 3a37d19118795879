#include "demo/scenes/denoise.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "demo/scenes/optics.hpp"

namespace embers {
namespace {

constexpr double most_kept = 0.8;
constexpr float sure_particles = 24;  // in a pixel, which is then half left as it is

glm::dvec2 pixel_of(const Projection& rows, glm::dvec3 point) {
  const glm::dvec3 at = projected(rows, {point, 1});
  return glm::dvec2(at) / at.z;
}

// How far a few points of the scene have moved on the screen.
double pixels_moved(const CameraPose& home, const Projection& before, const Projection& now) {
  double pixels = 0;
  for (int axis = 0; axis < 3; ++axis) {
    glm::dvec3 point = glm::make_vec3(home.target.data());
    point[axis] += 0.25 * home.distance;
    pixels += glm::distance(pixel_of(before, point), pixel_of(now, point)) / 3;
  }
  return pixels;
}

// The share of the last pictures in this one. A paused scene keeps them until its look changes, and
// a camera that moves quickly would smear them.
double kept_share(Simulation& run, const FrameInput& input) {
  ParticleState::Means& means = run.state->means;
  const double moment = static_cast<double>(run.step_number) + input.lead_steps;
  const bool is_paused = std::exchange(means.moment, moment) == moment;
  const Projection before = std::exchange(means.projection, input.projection);
  if (std::exchange(run.is_restyled, false) && is_paused) means.pictures = 0;
  if (means.pictures > 0 && is_paused && before == input.projection) return 1;
  const double earlier = means.pictures++;
  const double pixels = pixels_moved(run.home, before, input.projection);
  const double kept = std::min(most_kept / (1 + pixels * pixels / 9), earlier / (earlier + 1));
  return kept > 0 ? kept : 0;  // it is NaN at first
}

}  // namespace

cl_float2 prepare_means(Simulation& run, const FrameInput& input, int row_pixels) {
  ParticleState::Means& means = run.state->means;
  if (!run.effects.is_denoised) {
    means = {};
    return {};
  }
  if (means.size != run.picture) {
    const size_t bytes = sizeof(cl_uint) * row_pixels * run.picture.height;
    means = {cl::Buffer(run.context.handle, CL_MEM_READ_WRITE, bytes), run.picture};
    run.context.fill(means.sums, cl_uint{0}, 0, bytes);
  }
  return {{static_cast<float>(kept_share(run, input)),
           sure_particles * static_cast<float>(full_weight(run.spec))}};
}

}  // namespace embers
