// The user's own file in place of a scene's.
#pragma once

#include <string>
#include <string_view>
#include "core/kernel_file.hpp"
#include "scenes/scene.hpp"

namespace embers {

// What --print-kernel prints: a guide to what the file may use, then the scene's own source.
std::string printable_kernel(const Scene& scene);

// Throws InputError if one of a scene's three functions is missing.
void require_scene_functions(const KernelFile& file);

// The signatures that a failed build's log complains of; empty if it has other complaints.
std::string signature_advice(std::string_view log);

}  // namespace embers
