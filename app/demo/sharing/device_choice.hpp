#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "demo/sharing/path_status.hpp"
#include "measure/device_facts.hpp"

namespace embers {

// The device that `wanted` names: an index, or part of a name. Empty prefers a GPU, and among GPUs
// the one that OpenGL is on. Throws Error if there are no devices, InputError if none matches.
size_t choose_device(std::span<const DeviceFacts> devices, std::string_view wanted,
                     const GlFacts& gl);

// Replaces a saved device that this machine lacks with `auto`, and says so.
std::vector<Warning> forgive_device(std::string& wanted, std::span<const DeviceFacts> devices,
                                    const GlFacts& gl);

// `system` is as operating_system() gives it.
std::string driver_advice(const GlFacts& gl, std::string_view system);

// How to open the window on a laptop's faster GPU.
std::string offload_advice(const DeviceFacts& faster, std::string_view system);

// What a machine's drivers keep from the user: software GL, or a GPU with no OpenCL driver.
std::vector<Warning> driver_warnings(const GlFacts& gl, std::span<const DeviceFacts> devices);

}  // namespace embers
