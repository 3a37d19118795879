#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "demo/scenes/reference.hpp"

namespace embers {

std::vector<Sphere> brute_force_step(const Simulation& run, const std::vector<Particle>& before) {
  const double radius = run.parameter("radius");
  const double friction = run.parameter("friction");
  const auto push_on = [&](glm::dvec3 apart, double overlap, glm::dvec3 relative) {
    const glm::dvec3 normal = glm::normalize(apart);
    const double push = std::max(run.parameter("spring") * overlap / frame_seconds -
                                     run.parameter("damping") * glm::dot(relative, normal),
                                 0.0);
    const glm::dvec3 sliding = relative - normal * glm::dot(relative, normal);
    return push * normal -
           sliding * std::min(0.04, friction * push / (glm::length(sliding) + 1e-12));
  };
  const std::array ball{0.6, -0.33, 0.0, run.parameter("ball")};
  const double tilt = glm::radians(run.parameter("tilt"));
  std::vector<Sphere> spheres;
  for (size_t i = 0; i < before.size(); ++i) {
    const Body own = body_of(before[i]);
    auto& [body, contacts] = spheres.emplace_back(Sphere{own});
    auto& [position, velocity] = body;
    for (size_t j = 0; j < before.size(); ++j) {
      const Body other = body_of(before[j]);
      const double overlap = 2 * radius - glm::distance(own.position, other.position);
      if (j == i || overlap <= 0) continue;
      velocity += push_on(own.position - other.position, overlap, own.velocity - other.velocity);
      ++contacts;
    }
    velocity =
        velocity * (1 - run.parameter("drag") * frame_seconds) +
        glm::dvec3(std::sin(tilt), -std::cos(tilt), 0) * run.parameter("gravity") * frame_seconds;
    const glm::dvec3 from_ball = position - glm::dvec3(ball[0], ball[1], ball[2]);
    if (const double overlap = ball[3] + radius - glm::length(from_ball); overlap > 0)
      velocity += push_on(from_ball, std::min(overlap, 2 * radius), velocity);
    velocity *= std::min(1.0, radius / frame_seconds / glm::length(velocity));
    position += velocity * frame_seconds;
    const double wall = 1 - radius * (1 + 0.002 * static_cast<double>(i % 32));
    glm::dvec3 into(0);
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(position[axis]) <= wall) continue;
      position[axis] = std::copysign(wall, position[axis]);
      into[axis] = std::exchange(velocity[axis], 0);
    }
    velocity *= std::max(1 - friction * glm::length(into) / (glm::length(velocity) + 1e-12), 0.0);
    velocity -= 0.2 * into;
  }
  return spheres;
}

}  // namespace embers
