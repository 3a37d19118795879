#pragma once

#include <span>
#include <vector>

#include "measure/status.hpp"

namespace embers {

struct HostFacts {
  bool debug_build = false;
  bool debugger = false;
};

HostFacts current_host();

// What a machine's drivers keep from the user: software GL, or a GPU with no OpenCL driver.
std::vector<Warning> driver_warnings(const GlFacts& gl, std::span<const DeviceFacts> devices);

// Those, and every setting that makes the figures unlike a release build's.
std::vector<Warning> setup_warnings(const Status& status, HostFacts host);

}  // namespace embers
