#pragma once

#include "cli/arguments.hpp"
#include "measure/device/device.hpp"

namespace embers {

// The device and renderer that the window would choose. That takes OpenGL, but a command that draws
// nothing runs without it too.
struct Target {
  Device device;
  Renderer renderer;
};

Target choose_target(const Arguments& arguments, Settings& settings,
                     std::vector<Warning>& warnings);

}  // namespace embers
