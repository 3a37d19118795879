// The tank: what follows from the parameters and the count, and what moves in it.
#pragma once

#include <glm/vec3.hpp>

#include "demo/scenes/grid/grid.hpp"

namespace embers {

// In metres from the lower corner, with the column of water against the wall of least x.
struct Tank {
  Tank(const Scene& scene, std::span<const double> values, uint64_t count);
  explicit Tank(const Simulation& run) : Tank(run.scene(), run.parameters, run.count) {}

  // The camera's world has the tank at its centre, at the same size whatever its metres.
  double view_scale() const;
  glm::dvec3 view_centre() const { return size / 2.0; }

  Grid grid() const { return {uint64_t{cells.x} * cells.y, cells.z}; }
  uint64_t voxel_count() const { return uint64_t{voxels.x} * voxels.y * voxels.z; }

  glm::dvec3 size;
  glm::dvec3 column;
  double block_top;  // once it has risen
  double spacing;    // between particles at rest
  glm::uvec3 cells;
  glm::uvec3 voxels;

  glm::dvec3 gravity;
  double fall_speed;  // from the water's height
  double sound_speed;
  uint32_t steps;  // in a frame
  double seconds;  // of a step
  double damping;  // the share of a pair's parting speed that viscosity takes in a step
};

// All that moves but the water. Each part follows its parameter, but no faster than the water can
// make way.
struct Fittings {
  Fittings() = default;
  explicit Fittings(const Simulation& run);  // at the start

  Fittings after_frame(const Simulation& run, const FrameInput& input) const;

  // `float16 tank`, at a `share` of the way to `next`.
  cl_float16 lanes(const Tank& tank, const Fittings& next, double share) const;

  glm::dvec3 ball{0};
  double ball_radius = 0;
  double block_top = 0;
  double paddle = 0;
  double paddle_turns = 0;
  double spout_radius = 0;
};

// The mouse's ray in the tank.
glm::dvec3 ray_origin_in(const Tank& tank, const FrameInput& input);

}  // namespace embers
