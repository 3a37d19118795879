#include "demo/run/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

namespace embers {

void Refinement::vary(const Simulation& run, Camera& camera, FrameInput& input) const {
  if (is_done()) return;
  // The powers of this root spread any number of points evenly through a cube.
  constexpr float root = 0.8191725F;
  const glm::vec3 offset = glm::fract(0.5F + static_cast<float>(taken_) *
                                                 glm::vec3(root, root * root, root * root * root)) -
                           0.5F;
  camera.shift(offset);
  input.projection = camera.projection_rows();
  // Few particles take in about as many steps as denoising does while they move.
  const float sparseness =
      3 * static_cast<float>(run.picture.pixels()) / static_cast<float>(run.count);
  input.lead_steps +=
      offset.z * (run.effects.is_denoised ? std::clamp(sparseness, 1.0F, 10.0F) : 1);
  input.lots = taken_;
}

void Refinement::add(const Picture& picture) {
  size_ = picture.size;
  squares_.resize(picture.rgb.size());
  std::ranges::transform(picture.rgb, squares_, squares_.begin(),
                         [](uint32_t byte, uint32_t sum) { return sum + byte * byte; });
  ++taken_;
}

Picture Refinement::mean() const {
  static const std::vector<uint8_t> roots = [] {
    std::vector<uint8_t> table(size_t{255} * 255 + 2);
    for (size_t square = 0; square < table.size(); ++square)
      table[square] = static_cast<uint8_t>(std::lround(std::sqrt(square)));
    return table;
  }();
  Picture picture{size_, std::vector<uint8_t>(squares_.size())};
  const float share = 1 / static_cast<float>(taken_);
  std::ranges::transform(squares_, picture.rgb.begin(), [&](uint32_t sum) {
    return roots[static_cast<uint32_t>(static_cast<float>(sum) * share)];
  });
  return picture;
}

}  // namespace embers
