// Each scene in double precision, written from its description and sharing no code with its
// kernels.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>

#include "demo/scenes/simulation.hpp"

namespace embers {

struct Body {
  glm::dvec3 position;
  glm::dvec3 velocity;
};

Body body_of(const Particle& particle);

// Steps since particle `index` was born; 0 in the step of its birth.
uint64_t reference_age(const Simulation& run, uint64_t index);

// The fountain, with no spray. `time` is in turns of the emitter's cycle, and `early` in seconds.
Body reference_spawn(const Simulation& run, glm::dvec2 spot, double time, double early);

// True if the body hit the floor.
bool reference_step(Body& body, const Simulation& run, const FrameInput& input);

double reference_heat(const Simulation& run, uint64_t index, const Body& body);

// In pixels from the bottom left, through a glm look-at camera; empty behind the near plane.
std::optional<glm::dvec2> reference_pixel(const CameraPose& pose, Size picture,
                                          glm::dvec3 position);

// One step of flow. Any mouse ray is the z axis.
Body flow_step(const Simulation& run, const FrameInput& input, Body body);

// A galaxy, as it is when this is made.
struct Cluster {
  explicit Cluster(const Simulation& run);

  void leapfrog(double seconds);
  double softened(size_t i, size_t j) const;
  double kinetic() const;
  double energy() const;

  std::vector<Body> bodies;
  std::vector<float> masses;
  double gravity;
  double softening;
};

struct Sphere {
  Body body;
  int contacts = 0;
};

// Collide by trying every pair: one step of a whole frame's length, with the ball where it starts.
std::vector<Sphere> brute_force_step(const Simulation& run, const std::vector<Particle>& before);

// Fluid by trying every pair, through all the steps of a frame, with no ball, paddle or spout.
std::vector<Body> water_after_frame(const Simulation& run, const std::vector<Particle>& before);

}  // namespace embers
