// Fits the camera and the palette to a job's numbers, whatever their scale.
#pragma once

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <span>

#include "demo/settings/settings.hpp"

namespace embers {

class ViewFit {
 public:
  static constexpr uint64_t early_steps = 8;

  // Each has a position and a tint. `tail` is the share at each end that may fall outside. In the
  // early steps, it forgets all earlier ones.
  void add(std::span<const glm::vec4> sample, double tail, uint64_t step);
  // Once a frame, so that the view glides.
  void ease();

  CameraPose pose() const;
  bool is_flat() const;
  std::array<double, 2> tints() const;

 private:
  struct Box {
    glm::dvec3 low{0}, high{0};

    double size() const;
    Box joined(const Box& other) const;
  };

  // It grows at once, but shrinks only to what has long been much smaller, or it would never rest.
  struct Follower {
    void add(const Box& box, bool is_early);

    Box shown, wanted, smaller;
    int times_smaller = 0;
  };

  Follower points_, tints_;
  Box latest_;  // of the points, and its step
  uint64_t step_ = 0;
  glm::dvec3 drift_{0};  // since it last turned
};

}  // namespace embers
