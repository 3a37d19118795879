#pragma once

#include <string_view>

namespace embers::layer {

// A word among a build's options that turns the optimiser off. -g alone does not.
inline bool turns_optimiser_off(std::string_view word) {
  return word == "-cl-opt-disable" || word == "-O0" || word == "-cl-nv-opt-level=0";
}

}  // namespace embers::layer
