// The user's own file in place of a scene's.
#pragma once

#include <string>
#include <string_view>

#include "base/files/kernel_file.hpp"
#include "demo/scenes/scene.hpp"

namespace embers {

// What --print-kernel prints: a guide to what the file may use, then the scene's own source.
std::string printable_kernel(const Scene& scene);

// The scene whose functions the file defines, and of two such, whose parameters it names more of.
const Scene& scene_for(const KernelFile& file, Scenes scenes);

// Throws InputError if one of the scene's functions is missing.
void require_scene_functions(const Scene& scene, const KernelFile& file);

// Lines on what a failed build's log does not make plain: a wrong signature, or an open brace.
std::string build_advice(const Scene& scene, const KernelFile& file, std::string_view log);

}  // namespace embers
