#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "measure/device/opencl.hpp"
#include "measure/device_facts.hpp"

namespace embers {

struct Device {
  size_t index = 0;  // in list_devices()
  cl::Platform platform;
  cl::Device handle;
  DeviceFacts facts;

  bool has_extension(std::string_view name) const;
};

// Every available device with OpenCL 1.2 and a compiler. Platforms that fail are passed over.
std::vector<Device> list_devices();

std::vector<DeviceFacts> facts_of(std::span<const Device> devices);

}  // namespace embers
