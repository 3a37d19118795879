#pragma once

#include <span>

#include "measure/status.hpp"

namespace embers {

// The device that `wanted` names: an index, or part of a name. Empty prefers a GPU, and among GPUs
// the one that OpenGL is on. Throws Error if there are no devices, InputError if none matches.
size_t choose_device(std::span<const DeviceFacts> devices, std::string_view wanted,
                     const GlFacts& gl);

// Replaces a saved device that this machine lacks with `auto`, and says so.
std::vector<Warning> forgive_device(Settings& settings, std::span<const DeviceFacts> devices,
                                    const GlFacts& gl);

}  // namespace embers
