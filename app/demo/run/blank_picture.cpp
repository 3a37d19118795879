#include "demo/run/blank_picture.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace embers {

std::vector<Warning> blank_picture_warnings(const Simulation& simulation, const Camera& camera) {
  if (!simulation.spec.users_file && simulation.spec.options.empty()) return {};
  std::vector<Particle> sample = simulation.sample();
  if (sample.empty()) return {};
  const size_t lost = std::erase_if(sample, [](const Particle& p) {
    return !std::isfinite(p.position[0] + p.position[1] + p.position[2]);
  });
  if (lost > 0) {
    return {{"not-finite",
             fmt::format(
                 "{} of the particles have a position that is NaN or infinite, and are not drawn. "
                 "Look for a division by zero, or the root of a negative number.{}",
                 sample.empty() ? "All" : (lost > sample.size() ? "Most" : "Some"),
                 simulation.scene().is_job ? "" : " A debug build names the first.")}};
  }
  const auto in_view = [&](const Particle& p) {
    const auto at = camera.pixel_of({p.position[0], p.position[1], p.position[2]});
    return at && at->x >= 0 && at->y >= 0 && at->x < static_cast<float>(camera.size().width) &&
           at->y < static_cast<float>(camera.size().height);
  };
  if (std::ranges::any_of(sample, in_view)) return {};
  return {{"out-of-view", fmt::format("No particle of a sample is in view; one is at {:.3g}. Move "
                                      "the camera, or the particles.",
                                      fmt::join(sample.front().position, ", "))}};
}

std::string flaw_in(std::span<const Warning> blank_picture) {
  if (blank_picture.empty()) return "";
  return blank_picture.front().id == "not-finite" ? "particles were NaN or infinite"
                                                  : "no particle was in view";
}

}  // namespace embers
