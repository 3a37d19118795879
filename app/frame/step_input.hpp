#pragma once

#include "render/camera.hpp"
#include "scenes/simulation.hpp"

namespace embers {

// One step as a camera sees it, with the mouse force along the ray through the pixel `aim`.
inline StepInput input_through(const Camera& camera, glm::vec2 aim, float pull) {
  const glm::vec3 direction = glm::normalize(camera.rays() * glm::vec3(aim, 1));
  return {.projection = camera.projection_rows(),
          .focal_pixels = camera.focal_pixels(),
          .ray_origin = {camera.eye().x, camera.eye().y, camera.eye().z},
          .ray_direction = {direction.x, direction.y, direction.z},
          .pull = pull};
}

// With no button held: the force is off, or kept on at the centre of the view.
inline StepInput idle_input(const Camera& camera, const Simulation& simulation) {
  return input_through(camera, camera.centre(),
                       static_cast<float>(simulation.parameter_or("hold_force", 0)));
}

}  // namespace embers
