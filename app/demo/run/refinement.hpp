#pragma once

#include "base/files/png.hpp"
#include "demo/render/camera.hpp"
#include "demo/scenes/simulation.hpp"

namespace embers {

// The mean of many pictures of one still scene. Each is from another point of the pixel and of the
// lens, and another moment of the step, so that grain and jagged edges melt away.
class Refinement {
 public:
  static constexpr uint32_t passes = 64;

  // Turns the plain view into that of the next picture, if one is still wanted.
  void vary(const Simulation& run, Camera& camera, FrameInput& input) const;
  void add(const Picture& picture);

  bool is_done() const { return taken_ >= passes; }
  Picture mean() const;

 private:
  Size size_;
  std::vector<uint32_t> squares_;  // as a picture's bytes are the roots of its light
  uint32_t taken_ = 0;
};

}  // namespace embers
