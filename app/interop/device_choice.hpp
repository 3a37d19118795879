#pragma once

#include <span>

#include "base/error.hpp"
#include "interop/path_status.hpp"
#include "measure/device_facts.hpp"

namespace embers {

// The device that `wanted` names: an index, or part of a name. Empty prefers a GPU, and among GPUs
// the one that OpenGL is on. Throws Error if there are no devices, InputError if none matches.
size_t choose_device(std::span<const DeviceFacts> devices, std::string_view wanted,
                     const GlFacts& gl);

// Replaces a saved device that this machine lacks with `auto`, and says so.
std::vector<Warning> forgive_device(std::string& wanted, std::span<const DeviceFacts> devices,
                                    const GlFacts& gl);

}  // namespace embers
