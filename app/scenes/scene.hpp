#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/settings.hpp"
#include "measure/status.hpp"

namespace embers {

constexpr double step_seconds = 1.0 / 60;

class Dynamics;

// One row of `embers bench`.
struct BenchCase {
  uint64_t particles;
  std::string_view set;        // as after --set
  uint32_t settle_frames = 0;  // that pass before any is timed
  uint32_t bare_steps = 0;     // from the start, timed on the host with nothing drawn
};

struct Scene {
  std::string_view name;
  std::string_view about;
  std::string_view noun = "particles";
  std::string_view kernel_file;
  std::span<const std::string_view> helper_files;  // that come before it
  const Dynamics* dynamics;
  std::span<const Parameter> parameters;  // at most 15
  bool has_wells = false;

  uint64_t gpu_particles;
  uint64_t integrated_particles;
  uint64_t cpu_particles;
  std::span<const BenchCase> gpu_bench;
  std::span<const BenchCase> cpu_bench;
  std::string_view plain_set;  // what else makes it the plain way, as after --set

  CameraPose camera;
  SceneStyle style;

  // Throws InputError.
  size_t parameter_index(std::string_view parameter) const;

  // Every parameter's value, in order. Throws InputError for any setting that this scene lacks, and
  // for a value out of range.
  std::vector<double> parameter_values(const Settings& settings) const;
};

std::span<const Scene* const> all_scenes();

// Throws InputError.
const Scene& find_scene(std::string_view name);

extern const Scene fountain_scene;
extern const Scene flow_scene;
extern const Scene galaxy_scene;
extern const Scene collide_scene;

}  // namespace embers
