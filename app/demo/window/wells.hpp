// Gravity wells as the user sees them: rings on the picture, placed and removed by double clicks.
#pragma once

#include <vector>

#include "demo/render/camera.hpp"
#include "demo/ui/view.hpp"

namespace embers {

std::vector<WellMarker> well_markers(const std::vector<Well>& wells, const Camera& camera);

// Removes the well at `pixel`, or else adds one there, as far away as the camera's target. Past the
// limit, the oldest makes way.
void toggle_well(std::vector<Well>& wells, const Camera& camera, glm::vec2 pixel, double mass);

}  // namespace embers
