#pragma once

#include "render/camera.hpp"
#include "scenes/simulation.hpp"

namespace embers {

// One step as a camera sees it, with the mouse force along the ray through the pixel `aim`.
inline StepInput input_through(const Camera& camera, glm::vec2 aim, float pull) {
  const glm::vec3 direction = glm::normalize(camera.rays() * glm::vec3(aim, 1));
  return {.projection = camera.projection_rows(),
          .ray_origin = {camera.eye().x, camera.eye().y, camera.eye().z},
          .ray_direction = {direction.x, direction.y, direction.z},
          .pull = pull};
}

}  // namespace embers
