// The noise is a numerical curl of the potential, summed over every lattice point nearby, so it
// shares neither the kernel's algebra nor its corner search.
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>

#include "demo/scenes/reference.hpp"

namespace embers {
namespace {

using glm::dvec3;

dvec3 eddy_potential(glm::ivec3 point, dvec3 at) {
  const dvec3 way = at - (dvec3(point) - (point.x + point.y + point.z) / 6.0);
  const double falloff = 0.5 - glm::dot(way, way);
  if (falloff <= 0) return dvec3(0);
  uint32_t hash = point.x * 0x8da6b343U + point.y * 0xd8163841U + point.z * 0xcb1ab31fU;
  hash = (hash ^ (hash >> 16)) * 0x85ebca6bU;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35U;
  hash ^= hash >> 16;
  const auto draw = [&](int n) { return std::ldexp((hash << (5 * n)) >> 9, -22) - 1; };
  return 4 * std::pow(falloff, 3) *
         (dvec3(draw(0), draw(1), draw(2)) + glm::cross(dvec3(draw(3), draw(4), draw(5)), way));
}

dvec3 noise_potential(dvec3 at) {
  const glm::ivec3 near = glm::floor(at + (at.x + at.y + at.z) / 3);
  dvec3 sum(0);
  for (int n = 0; n < 64; ++n)
    sum += eddy_potential(near + glm::ivec3(n % 4, n / 4 % 4, n / 16) - 1, at);
  return sum;
}

dvec3 noise_curl(dvec3 at) {
  const auto slope = [&](dvec3 axis) {
    return (noise_potential(at + 1e-5 * axis) - noise_potential(at - 1e-5 * axis)) / 2e-5;
  };
  const dvec3 dx = slope({1, 0, 0});
  const dvec3 dy = slope({0, 1, 0});
  const dvec3 dz = slope({0, 0, 1});
  return {dy.z - dz.y, dz.x - dx.z, dx.y - dy.x};
}

// The published equations, in the attractor's own coordinates, whose z is up.
dvec3 attractor_velocity(int which, dvec3 at) {
  const dvec3 own(at.x, at.z, at.y);
  dvec3 rate(0);
  if (which == 0) {
    const dvec3 p = dvec3(3.6, -3.6, 3.6) * own + dvec3(0, 0, 25);
    rate = dvec3(0.08, -0.08, 0.08) *
           dvec3(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8 * p.z / 3);
  } else if (which == 1) {
    const dvec3 p = 0.22 * own + dvec3(0, 0, 0.7);
    rate =
        2.8 * dvec3((p.z - 0.7) * p.x - 3.5 * p.y, 3.5 * p.x + (p.z - 0.7) * p.y,
                    0.6 + 0.95 * p.z - std::pow(p.z, 3) / 3 -
                        (p.x * p.x + p.y * p.y) * (1 + 0.25 * p.z) + 0.1 * p.z * std::pow(p.x, 3));
  } else if (which == 2) {
    const dvec3 p = 0.55 * own;
    rate = 7.0 * (dvec3(std::sin(p.y), std::sin(p.z), std::sin(p.x)) - p / 5.5);
  } else {
    const dvec3 p = 1.5 * own - 2.5;
    const auto along = [](double a, double b, double c) {
      return -1.4 * a - 4 * b - 4 * c - b * b;
    };
    rate = 0.22 * dvec3(along(p.x, p.y, p.z), along(p.y, p.z, p.x), along(p.z, p.x, p.y));
  }
  return {rate.x, rate.z, rate.y};
}

dvec3 flow_velocity(const Simulation& run, dvec3 at) {
  dvec3 flow(0);
  if (const auto which = static_cast<int>(run.parameter("attractor")); which < 4) {
    flow = run.parameter("pace") * attractor_velocity(which, at);
    flow /= std::hypot(1, glm::length(flow) / 24);
    flow -= at * 2.0 * std::max(glm::dot(at, at) / (13 * 13) - 1, 0.0);
  }
  const double angle = 2 * std::numbers::pi * static_cast<double>(run.step_number) / 7200;
  dvec3 where = at / run.parameter("eddy_size") + 4.0 * dvec3(std::cos(angle), 0, std::sin(angle));
  for (int octave = 0; octave < run.parameter("octaves"); ++octave) {
    flow += run.parameter("noise") * std::pow(0.6, octave) * noise_curl(where);
    where = 1.9 * where + dvec3(0.37, 0.71, 0.13);
  }
  return flow;
}

}  // namespace

Body flow_step(const Simulation& run, const FrameInput& input, Body body) {
  double nearness = 0;
  for (const Well& well : run.wells) {
    const dvec3 to = dvec3(well[0], well[1], well[2]) - body.position;
    const double pull =
        well[3] * run.parameter("well_strength") * std::pow(glm::dot(to, to) + 0.3, -1.5);
    body.velocity += to * pull * frame_seconds;
    nearness += 8 * std::abs(pull);
  }
  if (input.pull != 0) {
    const dvec3 to(-body.position.x, -body.position.y, 0);
    const double pull = run.parameter("force") / (glm::dot(to, to) + 1);
    body.velocity += to * (input.pull * pull * frame_seconds);
    nearness += 2 * pull;
  }
  body.velocity = glm::mix(body.velocity, flow_velocity(run, body.position),
                           (1 - run.parameter("inertia")) * (0.02 + 0.98 / (1 + nearness)));
  body.position += body.velocity * frame_seconds;
  return body;
}

}  // namespace embers
