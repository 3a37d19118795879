// The half of JobSimulation that takes a job's numbers to the window, and the mouse back to them.
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "demo/scenes/job/job_simulation.hpp"

namespace embers {
namespace {

constexpr float plain_heat = 0.6F;  // of points that have none

}  // namespace

bool JobSimulation::is_sample_due() const {
  return step_number <= 4 * ViewFit::early_steps || step_number % ViewFit::early_steps == 0;
}

void JobSimulation::take_sample(bool is_timed) {
  JobState& job = job_state();
  const auto samples =
      static_cast<cl_uint>(std::min<uint64_t>(count, drawing_.is_picture() ? 4096 : 1024));
  const cl::Buffer& sample = ParticleState::sized(job.sample, context, samples * sizeof(cl_float4));
  const auto [from0, from1, from2, from3] = sources();
  const size_t size = context.safe_local_size(plotter->kernel("take_sample"), 64);
  const Enqueued work =
      plotter->launch(context, {"take_sample", samples, size, false}, from0, from1, from2, from3,
                      static_cast<cl_uint>(count), samples, sample);
  if (is_timed)
    add_launch({work, kernel_timing(scene().kernel_index("sample")), "sample", "take_sample"});
  job.has_new_sample |= !is_timed;
}

void JobSimulation::follow_view() {
  JobState& job = job_state();
  if (std::exchange(job.has_new_sample, false)) {
    job.sampled =
        context.read<glm::vec4>(job.sample, job.sample.getInfo<CL_MEM_SIZE>() / sizeof(glm::vec4));
    job.fit.add(job.sampled, drawing_.is_picture() ? 0.001 : 0.01, step_number);
  }
  job.fit.ease();
  take_fit();
}

void JobSimulation::take_fit() {
  const ViewFit& fit = job_state().fit;
  style.sways = !drawing_.is_picture() && !fit.is_flat();
  if (drawing_.is_picture()) return;
  home = declared_home_.value_or(fit.pose());
  // As much light as the fountain has for its distance, but no more than a few points can show.
  const double area = static_cast<double>(count) * effects.point_size * effects.point_size;
  style.light_m2 = declared_light_ * home.distance * home.distance * std::min(0.12, area * 4e-6);
}

// The tint that is at the start of the palette, and how fast the heat rises from there.
std::array<float, 2> JobSimulation::tint_range() const {
  if (drawing_.tint.empty()) return {-plain_heat, 1};
  const auto [low, high] = drawing_.range.value_or(job_state().fit.tints());
  return {static_cast<float>(low), static_cast<float>(1 / (high - low))};
}

cl_float16 JobSimulation::parameter_lanes() const { return {{tint_range()[0], tint_range()[1]}}; }

// The window's pixel of the picture's top left corner, from the top, and its elements in one pixel.
// It fills what the UI leaves free, and moves with the camera's target and distance.
glm::vec3 JobSimulation::picture_place(const FrameInput& input) const {
  const glm::vec2 size(drawing_.picture.width, drawing_.picture.height);
  const glm::vec2 window(picture.width, picture.height);
  const glm::vec3 ahead =
      projected(input.projection, {glm::make_vec3(input.projection[2].data()), 0});
  const glm::vec3 origin = projected(input.projection, {0, 0, 0, 1});
  const float zoom =
      static_cast<float>(home.distance) * input.pixels_per_metre / input.focal_pixels;
  const float scale =
      zoom * std::min(2 * (window.x - ahead.x / ahead.z) / size.x, window.y / size.y);
  const glm::vec2 middle(origin.x / origin.z, window.y - origin.y / origin.z);
  return {middle - size * scale / 2.0F, 1 / scale};
}

void JobSimulation::paint(const FrameInput& input, const cl::Buffer& pixels) {
  const auto [from0, from1, from2, from3] = sources();
  const glm::vec3 place = picture_place(input);
  const int hidden = std::min(input.hidden_columns, picture.width - 1);
  launch("paint", divide_up(picture.width - hidden, 8) * picture.height, from0, from1, from2, from3,
         cl_int2{{drawing_.picture.width, drawing_.picture.height}},
         cl_int2{{picture.width, picture.height}}, hidden, cl_float4{{place.x, place.y, place.z}},
         cl_float4{
             {tint_range()[0], tint_range()[1], input.gain * static_cast<float>(declared_light_)}},
         palette_lanes(0), palette_lanes(1), palette_lanes(2), pixels);
}

std::array<double, 4> JobSimulation::mouse_of(const FrameInput& input) const {
  const glm::vec3 eye = glm::make_vec3(input.ray_origin.data());
  const glm::vec3 way = glm::make_vec3(input.ray_direction.data());
  if (input.pixels_per_metre == 0) return {};
  glm::vec3 at = eye + way * (input.focal_pixels / input.pixels_per_metre);
  if (drawing_.is_picture()) {
    const glm::vec3 pixel = projected(input.projection, {way, 0});
    const glm::vec3 place = picture_place(input);
    const glm::vec2 from_top(pixel.x / pixel.z,
                             static_cast<float>(picture.height) - pixel.y / pixel.z);
    at = {glm::clamp((from_top - glm::vec2(place)) * place.z, glm::vec2(0),
                     glm::vec2(drawing_.picture.width - 1, drawing_.picture.height - 1)),
          0};
  } else if (job_state().fit.is_flat() && std::abs(way.z) > 0.05F) {
    at = eye + way * ((static_cast<float>(home.target[2]) - eye.z) / way.z);
  }
  return {at.x, at.y, at.z, input.pull};
}

std::vector<Particle> JobSimulation::sample() const {
  std::vector<Particle> found;
  for (const glm::vec4& one : job_state().sampled) {
    if (!drawing_.is_picture()) found.push_back({{one.x, one.y, one.z}});
  }
  return found;
}

}  // namespace embers
