#pragma once

#include <string>
#include <vector>

#include "measure/history.hpp"

namespace embers {

// A stretch of frames that the user has pinned, to see the live ones against.
struct Baseline {
  std::string label;
  std::vector<FrameSample> frames;  // oldest first
  Medians medians;
};

}  // namespace embers
