#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_projection.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <numbers>

#include "demo/scenes/reference.hpp"

namespace embers {
namespace {

constexpr double turn = 2 * std::numbers::pi;
constexpr glm::dvec3 up(0, 1, 0);

glm::dvec3 vector_of(const std::array<float, 3>& values) {
  return {values[0], values[1], values[2]};
}

Body after(const Body& body, glm::dvec3 acceleration, double seconds) {
  return {body.position + body.velocity * seconds + acceleration * (seconds * seconds / 2),
          body.velocity + acceleration * seconds};
}

glm::dvec3 gravity_and_drag(const Simulation& run, const Body& body) {
  return -up * run.parameter("gravity") - body.velocity * run.parameter("drag");
}

struct Tier {
  double from, to;  // its stretch of the emitter
  double jets, spin;
  double tilt, tilt_across, tilt_sway, tilt_rate, tilt_lobes;
  double pace, pace_across, pace_power, pace_sway, pace_rate, pace_lobes;
};
constexpr std::array<Tier, 3> tiers{
    {{0, 0.1875, 3, 40, 0.075, 0.035, 0.015, 47, 1, 1, 0.04, 1, 0.012, 61, 2},
     {0.1875, 0.75, 12, -2, 0.27, 0.025, 0.022, 29, 3, 0.84, 0.06, 2, 0.012, 37, -2},
     {0.75, 1, 24, 1, 0.40, 0, 0.03, 41, 6, 0.52, 0.025, 1, 0, 0, 0}}};

}  // namespace

Body body_of(const Particle& particle) {
  return {vector_of(particle.position), vector_of(particle.velocity)};
}

// Cohorts are even shares of the indices. The kernel's fixed-point product falls a hair short, so
// an index exactly on a boundary belongs to the cohort below.
uint64_t reference_age(const Simulation& run, uint64_t index) {
  const auto lifetime = static_cast<uint64_t>(run.parameter("lifetime"));
  const bool exact = (lifetime << 52) % run.count == 0;
  const uint64_t cohort = (index * lifetime - (exact || index == 0 ? 0 : 1)) / run.count;
  return (cohort + run.step_number) % lifetime;
}

Body reference_spawn(const Simulation& run, glm::dvec2 spot, double time, double early) {
  const Tier& tier = *std::find_if(tiers.begin(), tiers.end() - 1,
                                   [&](const Tier& one) { return spot.x < one.to; });
  const double x = (spot.x - tier.from) / (tier.to - tier.from);
  double jet = x * tier.jets;
  for (const double squeeze : {0.15, 0.11}) jet += squeeze * std::sin(turn * jet);
  const double bearing = turn * (jet / tier.jets + tier.spin * time);
  const auto wave = [&](double rate, double lobes) {
    return run.parameter("sway") * std::sin(turn * (rate * time + lobes * x));
  };
  const double tilt =
      run.parameter("spread") * (tier.tilt + tier.tilt_across * spot.y +
                                 tier.tilt_sway * wave(tier.tilt_rate, tier.tilt_lobes));
  const double pace = tier.pace - tier.pace_across * std::pow(spot.y, tier.pace_power) +
                      tier.pace_sway * wave(tier.pace_rate, tier.pace_lobes);
  const glm::dvec3 outward(std::cos(bearing), 0, std::sin(bearing));
  const Body born{
      up * 0.4 + outward * (0.05 + tilt / 2),
      (outward * std::sin(tilt) + up * std::cos(tilt)) * (pace * run.parameter("speed"))};
  return after(born, gravity_and_drag(run, born), -early);
}

bool reference_step(Body& body, const Simulation& run, const FrameInput& input) {
  const glm::dvec3 axis = vector_of(input.ray_direction);
  const glm::dvec3 midway = body.position + body.velocity * (frame_seconds / 2);
  const glm::dvec3 inward =
      glm::cross(axis, glm::cross(vector_of(input.ray_origin) - midway, axis));
  const glm::dvec3 mouse = (inward + 0.35 * glm::cross(axis, inward)) *
                           (input.pull * run.parameter("force") / (1 + glm::dot(inward, inward)));

  const glm::dvec3 acceleration = gravity_and_drag(run, body) + mouse;
  const Body free = after(body, acceleration, frame_seconds);
  if (free.position.y >= 0) {
    body = free;
    return false;
  }
  const double height = std::max(body.position.y, 0.0);
  const double contact = frame_seconds * height / (height - free.position.y);
  body = after(body, acceleration, contact);
  const double closing = std::max(-body.velocity.y, 0.0);
  body.position.y = 0;
  body.velocity /= 1 + run.parameter("friction") * closing;
  body.velocity.y = closing * run.parameter("bounce");
  body = after(body, gravity_and_drag(run, body) + mouse, frame_seconds - contact);
  body.position.y = std::max(body.position.y, 0.0);
  return true;
}

double reference_heat(const Simulation& run, uint64_t index, const Body& body) {
  const double age = static_cast<double>(reference_age(run, index)) / run.parameter("lifetime");
  const double speed_squared = glm::dot(body.velocity, body.velocity);
  const double by_speed = (1 - std::pow(age, 4)) * (speed_squared + 5) / (speed_squared + 30);
  return std::lerp(1 - age, by_speed, run.parameter("speed_colour"));
}

std::optional<glm::dvec2> reference_pixel(const CameraPose& pose, Size picture,
                                          glm::dvec3 position) {
  const glm::dvec3 target(pose.target[0], pose.target[1], pose.target[2]);
  const glm::dmat4 orbit =
      glm::rotate(glm::rotate(glm::dmat4(1), glm::radians(pose.yaw_degrees), up),
                  glm::radians(-pose.pitch_degrees), glm::dvec3(1, 0, 0));
  const glm::dmat4 view =
      glm::lookAt(target + glm::dvec3(orbit * glm::dvec4(0, 0, pose.distance, 0)), target, up);
  if ((view * glm::dvec4(position, 1)).z > -0.05) return std::nullopt;
  const glm::dmat4 lens =
      glm::perspective(2 * std::atan(0.5 / 1.3), 1.0 * picture.width / picture.height, 0.05, 1e4);
  return glm::project(position, view, lens, glm::dvec4(0, 0, picture.width, picture.height));
}

}  // namespace embers
