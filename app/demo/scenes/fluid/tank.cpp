#include "demo/scenes/fluid/tank.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

namespace embers {
namespace {

constexpr double reach_in_spacings = 1.8;      // REACH
constexpr double floor_compression = 0.024;    // of still water; the mean is half of it
constexpr double sound_spacings_a_step = 1.2;  // a step is unstable from about 1.5
constexpr double sound_damping = 0.05;         // for each spacing that sound goes in a step
constexpr double most_damping = 0.25;
// A damping of 1 is a kinematic viscosity of this many spacing² / step.
constexpr double viscosity_of_damping = 0.264;

constexpr double block_place = 0.68;  // these are shares of the tank's length
constexpr double block_half_length = 0.035;

double volume_of(glm::dvec3 box) { return box.x * box.y * box.z; }

// How many `parts` fit along each side. They grow until there are no more than `most`, so that
// memory follows the count however empty the tank is.
glm::uvec3 divided(glm::dvec3 size, glm::dvec3 part, double most, double least_in_side) {
  const glm::dvec3 fitting = size / part;
  const double growth = std::max(std::cbrt(volume_of(fitting) / most), 1.0);
  return glm::max(fitting / growth, least_in_side);
}

double towards(double from, double to, double most) {
  return from + std::clamp(to - from, -most, most);
}

}  // namespace

Tank::Tank(const Scene& scene, std::span<const double> values, uint64_t count) {
  const auto value = [&](std::string_view name) { return values[scene.parameter_index(name)]; };
  const auto or_else = [](double asked, double fitted) { return asked > 0 ? asked : fitted; };
  size.x = value("tank_length");
  column.x = or_else(value("column_width"), size.x);
  column.y = value("column_height");
  size.y = std::max(1.5 * column.y, std::min(0.4 * size.x, 4 * column.y));
  size.z = column.z =
      or_else(value("tank_depth"), std::min(size.x / 2, 1.2 * std::max(column.x, column.y)));

  block_top = std::min(value("obstacle"), size.y / 1.5);

  const auto particles = static_cast<double>(count);
  spacing =
      std::min(std::cbrt(volume_of(column) / particles), std::min({size.x, size.y, size.z}) / 3);
  // A hair over the reach, so that rounding cannot put two neighbours a cell too far apart.
  cells = divided(size, 1.001 * reach_in_spacings * spacing * glm::dvec3(1, 1, 0.5),
                  4 * particles + 4096, 1);
  voxels = divided(size, glm::dvec3(spacing), 8 * particles + 32768, 3);

  const double tilt = glm::radians(value("tilt"));
  gravity = value("gravity") * glm::dvec3(std::sin(tilt), -std::cos(tilt), 0);
  // Real water would need 50 times the steps. This is just stiff enough to keep its volume.
  const double side_area = column.x * column.y;
  const double head = std::max(
      column.y, std::abs(std::sin(tilt)) * std::max(side_area / size.y, std::sqrt(side_area)));
  const double weight = std::max(value("gravity"), 2.0) * head;
  fall_speed = std::sqrt(2 * weight);
  sound_speed = std::sqrt(weight / floor_compression);
  const double damping_rate = sound_damping * sound_speed / spacing +
                              value("viscosity") / (viscosity_of_damping * spacing * spacing);
  const double rate =
      std::max(sound_speed / spacing / sound_spacings_a_step, damping_rate / most_damping);
  steps = static_cast<uint32_t>(std::min(std::ceil(rate * frame_seconds), 1e9));
  seconds = frame_seconds / steps;
  damping = damping_rate * seconds;
}

// kernels/grid/plot.cl needs it all within 1.8 of the centre.
double Tank::view_scale() const { return 3.4 / glm::length(size); }

glm::dvec3 ray_origin_in(const Tank& tank, const FrameInput& input) {
  return glm::dvec3(glm::make_vec3(input.ray_origin.data())) / tank.view_scale() +
         tank.view_centre();
}

Fittings::Fittings(const Simulation& run) {
  const Tank tank(run);
  // Under the water, it has to rise from the floor.
  if (tank.column.x < (block_place - block_half_length) * tank.size.x) block_top = tank.block_top;
}

Fittings Fittings::after_frame(const Simulation& run, const FrameInput& input) const {
  const Tank tank(run);
  const double most = 0.6 * tank.fall_speed * frame_seconds;
  const double narrowest = std::min({tank.size.x, tank.size.y, tank.size.z});
  Fittings next = *this;
  next.block_top = towards(block_top, tank.block_top, most / 4);
  next.spout_radius = run.parameter("pour") * narrowest;

  next.paddle_turns += frame_seconds / run.parameter("period");
  const double swing = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * next.paddle_turns);
  next.paddle = towards(paddle, swing * run.parameter("stroke") * tank.size.x, most / 2);

  const bool held = input.pull > 0;
  if (held || ball_radius > 0)
    next.ball_radius = towards(ball_radius, run.parameter("ball") * narrowest, most / 4);
  const glm::dvec3 origin = ray_origin_in(tank, input);
  const glm::dvec3 direction(glm::make_vec3(input.ray_direction.data()));
  const glm::dvec3 near = ball_radius > 0 ? ball : tank.view_centre();
  const glm::dvec3 aim = held ? origin + direction * glm::dot(near - origin, direction) : ball;
  const glm::dvec3 way =
      glm::clamp(aim, glm::dvec3(next.ball_radius), tank.size - next.ball_radius) - ball;
  next.ball += ball_radius > 0 ? way * std::min(1.0, most / (glm::length(way) + 1e-12)) : way;
  return next;
}

cl_float16 Fittings::lanes(const Tank& tank, const Fittings& next, double share) const {
  const auto between = [&](const auto& from, const auto& to) { return glm::mix(from, to, share); };
  const glm::dvec3 centre = ball_radius > 0 ? between(ball, next.ball) : next.ball;
  const glm::dvec3& size = tank.size;
  const std::array values{size.x,
                          size.y,
                          size.z,
                          tank.spacing,
                          centre.x,
                          centre.y,
                          centre.z,
                          between(ball_radius, next.ball_radius),
                          block_place * size.x,
                          block_half_length * size.x,
                          0.2 * size.z,
                          between(block_top, next.block_top),
                          between(paddle, next.paddle),
                          0.42 * size.x,
                          0.86 * size.y,
                          next.spout_radius};
  cl_float16 lanes{};
  std::ranges::transform(values, &lanes.s[0],
                         [](double value) { return static_cast<float>(value); });
  return lanes;
}

}  // namespace embers
