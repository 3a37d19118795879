#include <cmath>
#include <glm/geometric.hpp>

#include "demo/scenes/reference.hpp"

namespace embers {

Cluster::Cluster(const Simulation& run)
    : masses(run.masses()),
      gravity(run.parameter("gravity")),
      softening(run.parameter("softening")) {
  for (const Particle& particle : run.read(0, run.count)) bodies.push_back(body_of(particle));
}

double Cluster::softened(size_t i, size_t j) const {
  return std::hypot(glm::distance(bodies[i].position, bodies[j].position), softening);
}

void Cluster::leapfrog(double seconds) {
  for (Body& body : bodies) body.position += body.velocity * (seconds / 2);
  for (size_t i = 0; i < bodies.size(); ++i) {
    for (size_t j = 0; j < bodies.size(); ++j) {
      bodies[i].velocity += (bodies[j].position - bodies[i].position) *
                            (seconds * gravity * masses[j] / std::pow(softened(i, j), 3));
    }
  }
  for (Body& body : bodies) body.position += body.velocity * (seconds / 2);
}

double Cluster::kinetic() const {
  double sum = 0;
  for (size_t i = 0; i < bodies.size(); ++i)
    sum += masses[i] * glm::dot(bodies[i].velocity, bodies[i].velocity) / 2;
  return sum;
}

double Cluster::energy() const {
  double sum = kinetic();
  for (size_t i = 0; i < bodies.size(); ++i) {
    for (size_t j = 0; j < i; ++j) sum -= gravity * masses[i] * masses[j] / softened(i, j);
  }
  return sum;
}

}  // namespace embers
