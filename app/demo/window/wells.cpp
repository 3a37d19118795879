#include "demo/window/wells.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace embers {

std::vector<WellMarker> well_markers(const std::vector<Well>& wells, const Camera& camera) {
  std::vector<WellMarker> markers;
  const glm::vec2 size(camera.size().width, camera.size().height);
  for (const Well& well : wells) {
    if (const auto pixel = camera.pixel_of({well[0], well[1], well[2]}))
      markers.push_back({pixel->x / size.x, 1 - pixel->y / size.y, well[3] > 0});
  }
  return markers;
}

void toggle_well(std::vector<Well>& wells, const Camera& camera, glm::vec2 pixel, double mass) {
  const auto clicked = [&](const Well& well) {
    const auto at = camera.pixel_of({well[0], well[1], well[2]});
    return at && glm::distance(*at, pixel) < 0.025F * static_cast<float>(camera.size().height);
  };
  if (std::erase_if(wells, clicked) > 0) return;
  if (wells.size() == max_wells) wells.erase(wells.begin());
  const glm::vec3 at = camera.eye() + camera.rays() * glm::vec3(pixel, 1) * camera.distance();
  const auto tidy = [](double metres) {
    return std::clamp(std::round(100 * metres) / 100, -max_well_coordinate, max_well_coordinate);
  };
  wells.push_back({tidy(at.x), tidy(at.y), tidy(at.z), mass});
}

}  // namespace embers
