#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>

#include "demo/scenes/fluid/tank.hpp"
#include "demo/scenes/reference.hpp"

namespace embers {
namespace {

constexpr double kernel_reach = 1.8;
constexpr double crowding_at_rest = 1.72;
constexpr double crowding_slope = 2.294;

struct Face {
  double distance;
  glm::dvec3 normal;
};

// The block goes on below the floor.
Face block_face(const Tank& tank, glm::dvec3 at) {
  const glm::dvec3 from(at.x - 0.68 * tank.size.x, at.y, at.z - tank.size.z / 2);
  const glm::dvec3 out =
      glm::abs(from) - glm::dvec3(0.035 * tank.size.x, tank.block_top, 0.2 * tank.size.z);
  const double most = std::max({out.x, out.y, out.z});
  const glm::dvec3 way =
      glm::sign(from) *
      (most > 0 ? glm::max(out, 0.0) : glm::dvec3(glm::equal(out, glm::dvec3(most))));
  return {most > 0 ? glm::length(way) : most, glm::normalize(way)};
}

// The solids as water at rest: u² and its gradient, integrated over the half space behind each
// face.
Face felt_solids(const Tank& tank, glm::dvec3 at) {
  std::vector<Face> faces;
  for (int axis = 0; axis < 3; ++axis) {
    glm::dvec3 normal(0);
    normal[axis] = 2 * at[axis] < tank.size[axis] ? 1 : -1;
    faces.push_back({std::min(at[axis], tank.size[axis] - at[axis]), normal});
  }
  if (tank.block_top > 0) faces.push_back(block_face(tank, at));
  Face sum{0, glm::dvec3(0)};
  for (const auto& [distance, normal] : faces) {
    const double q = std::clamp(distance / (kernel_reach * tank.spacing) + 0.0422, 0.0, 1.0);
    const double scale = 2 * std::numbers::pi * std::pow(kernel_reach, 3);
    sum.distance +=
        scale * (1.0 / 30 - q / 12 + std::pow(q, 3) / 6 - std::pow(q, 4) / 6 + std::pow(q, 5) / 20);
    sum.normal +=
        normal * scale * (1.0 / 12 - q * q / 2 + 2 * std::pow(q, 3) / 3 - std::pow(q, 4) / 4);
  }
  return sum;
}

void keep_inside(const Tank& tank, size_t number, Body& body) {
  auto& [position, velocity] = body;
  const double margin = tank.spacing * (0.2 + 0.002 * static_cast<double>(number % 32));
  if (const Face face = block_face(tank, position); tank.block_top > 0 && face.distance < margin) {
    position += face.normal * std::min(margin - face.distance, 4 * margin);
    velocity -= face.normal * std::min(glm::dot(velocity, face.normal), 0.0);
  }
  const glm::dvec3 inside = glm::clamp(position, glm::dvec3(margin), tank.size - margin);
  velocity *= glm::dvec3(glm::equal(inside, position));
  position = inside;
}

std::vector<Body> water_step(const Tank& tank, double viscosity, const std::vector<Body>& bodies) {
  const auto closeness = [&](size_t i, size_t j) {
    const double distance = glm::distance(bodies[i].position, bodies[j].position);
    return i == j ? 0 : std::max(1 - distance / (kernel_reach * tank.spacing), 0.0);
  };
  std::vector<double> squeeze;
  for (size_t i = 0; i < bodies.size(); ++i) {
    double crowding = felt_solids(tank, bodies[i].position).distance;
    for (size_t j = 0; j < bodies.size(); ++j) crowding += closeness(i, j) * closeness(i, j);
    squeeze.push_back(std::clamp((crowding - crowding_at_rest) / crowding_slope, 0.0, 0.5));
  }
  const double push =
      std::pow(tank.sound_speed, 2) * tank.seconds / (crowding_slope * kernel_reach * tank.spacing);
  // The floor does not slip, and is half a spacing below the first layer.
  const double sticking = viscosity * tank.seconds / (tank.spacing * tank.spacing / 2);
  std::vector<Body> next = bodies;
  for (size_t i = 0; i < bodies.size(); ++i) {
    auto& [position, velocity] = next[i];
    for (size_t j = 0; j < bodies.size(); ++j) {
      if (closeness(i, j) == 0) continue;
      const glm::dvec3 away = glm::normalize(position - bodies[j].position);
      const double parting = glm::dot(bodies[i].velocity - bodies[j].velocity, away);
      velocity +=
          away * closeness(i, j) * (2 * push * (squeeze[i] + squeeze[j]) - tank.damping * parting);
    }
    velocity +=
        felt_solids(tank, position).normal * push * squeeze[i] + tank.gravity * tank.seconds;
    const double spacings = glm::length(velocity) * tank.seconds / tank.spacing;
    if (position.y < tank.spacing)
      velocity /= 1.0 + glm::dvec3(1, 0, 1) * (0.02 * spacings + sticking);
    velocity *= std::min(0.7 / spacings, 1.0);
    position += velocity * tank.seconds;
    keep_inside(tank, i, next[i]);
  }
  return next;
}

}  // namespace

std::vector<Body> water_after_frame(const Simulation& run, const std::vector<Particle>& before) {
  const Tank tank(run);
  std::vector<Body> bodies(before.size());
  std::ranges::transform(before, bodies.begin(), body_of);
  for (uint32_t step = 0; step < tank.steps; ++step)
    bodies = water_step(tank, run.parameter("viscosity"), bodies);
  return bodies;
}

}  // namespace embers
