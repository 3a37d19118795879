// What to install or set, when OpenCL does not have the best GPU.
#pragma once

#include <string>
#include <string_view>

#include "measure/status.hpp"

namespace embers {

// `system` is as operating_system() gives it.
std::string driver_advice(const GlFacts& gl, std::string_view system);

// How to open the window on a laptop's faster GPU.
std::string offload_advice(const DeviceFacts& faster, std::string_view system);

}  // namespace embers
