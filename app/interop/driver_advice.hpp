// What to install or set, when OpenCL does not have the best GPU.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "interop/path_status.hpp"
#include "measure/device_facts.hpp"

namespace embers {

// `system` is as operating_system() gives it.
std::string driver_advice(const GlFacts& gl, std::string_view system);

// How to open the window on a laptop's faster GPU.
std::string offload_advice(const DeviceFacts& faster, std::string_view system);

// What a machine's drivers keep from the user: software GL, or a GPU with no OpenCL driver.
std::vector<Warning> driver_warnings(const GlFacts& gl, std::span<const DeviceFacts> devices);

}  // namespace embers
