#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/settings.hpp"

namespace embers {

constexpr double step_seconds = 1.0 / 60;

// A per-particle scene: kernels/particle.cl says what its kernel file defines.
struct Scene {
  std::string_view name;
  std::string_view kernel_file;
  std::span<const Parameter> parameters;  // at most 16, with "lifetime" and "hold_force" among them
  uint64_t gpu_particles;
  uint64_t cpu_particles;
  CameraPose camera;
  uint32_t flops_per_step;  // of one particle in free flight, output stage left out

  size_t parameter_index(std::string_view parameter) const;

  // Every parameter's value, in order. Throws InputError for an unknown name or a value out of
  // range.
  std::vector<double> parameter_values(const Settings& settings) const;
};

std::span<const Scene* const> all_scenes();

// Throws InputError.
const Scene& find_scene(std::string_view name);

extern const Scene fountain_scene;

}  // namespace embers
