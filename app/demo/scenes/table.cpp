#include <algorithm>

#include "demo/scenes/scene.hpp"

namespace embers {

// NOLINTNEXTLINE(readability-redundant-declaration): only where the folder is read as one file
extern const Scene fountain_scene, flow_scene, galaxy_scene, collide_scene, fluid_scene;

// In the order of the number keys.
Scenes built_in_scenes() {
  static constexpr std::array table{&fountain_scene, &flow_scene, &galaxy_scene, &collide_scene,
                                    &fluid_scene};
  return table;
}

std::vector<std::string_view> kernel_columns(Scenes scenes, const Settings& settings) {
  // Scripts may count columns, so these keep their places, and any others follow.
  std::vector<std::string_view> names{
      "step",    "emit",    "clear",   "bounds",   "gather",    "drift", "gravity",
      "bin",     "scan",    "reorder", "collide",  "integrate", "plot",  "sparks",
      "glow",    "compose", "shade",   "forces",   "density",   "pour",  "trace",
      "splat",   "smooth",  "sound",   "caustics", "enlarge",   "keys",  "tally",
      "scatter", "blocks",  "cells",   "haze",     "sunlight",  "veil",  "list"};
  std::vector<const Scene*> all(scenes.begin(), scenes.end());
  if (settings.job) all.push_back(&chosen_scene(scenes, settings));
  for (const Scene* scene : all) {
    for (const KernelInfo& kernel : scene->kernels) {
      if (std::ranges::count(names, kernel.name) == 0) names.push_back(kernel.name);
    }
  }
  return names;
}

}  // namespace embers
