#include "demo/scenes/scene.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "demo/scenes/job/job_scene.hpp"

namespace embers {

const Scene& find_scene(Scenes scenes, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Scene* scene : scenes) {
    if (scene->name == name) return *scene;
    names.push_back(scene->name);
  }
  throw InputError("'{}' is not a scene. {}", one_line(name), suggest(name, names));
}

const Scene& chosen_scene(Scenes scenes, const Settings& settings) {
  if (settings.job) return settings.job->scene;
  if (settings.scene == job_scene_name)
    throw InputError(
        "these settings are for a kernel with its own launch. Give that too, with --kernel or "
        "--job.");
  return find_scene(scenes, settings.scene);
}

size_t Scene::kernel_index(std::string_view kernel) const {
  auto found = std::ranges::find(kernels, kernel, &KernelInfo::name);
  if (found == kernels.end())
    found = std::ranges::find(kernels, kernel,
                              [](const KernelInfo& info) { return canonical_name(info.name); });
  if (found != kernels.end()) return static_cast<size_t>(found - kernels.begin());
  std::vector<std::string_view> names;
  for (const KernelInfo& info : kernels) {
    if (!info.is_banded(false)) names.push_back(info.name);
  }
  throw InputError("{} has no kernel '{}'. {}", name, one_line(kernel), suggest(kernel, names));
}

void Scene::file_local_sizes(Settings& settings) const {
  // A name that was just typed is in lower case, so it sorts after its twin, and wins.
  for (const auto& [kernel, size] : std::exchange(settings.named_local_sizes, {})) {
    const size_t row = kernel_index(kernel);
    if (kernels[row].shape == KernelInfo::Shape::banded)
      throw InputError("the {} kernel always has one work-item to a group. Leave it out.", kernel);

    if (row == 0) settings.local_size = size;
    if (row != 0 && !size) settings.named_local_sizes.erase(std::string(kernels[row].name));
    if (row != 0 && size) settings.named_local_sizes[std::string(kernels[row].name)] = size;
  }
}

Preset Scene::preset(std::string_view wanted) const {
  if (wanted.empty()) return presets.empty() ? Preset() : presets.front();
  std::vector<std::string_view> names;
  for (const Preset& entry : presets) {
    if (canonical_name(entry.name) == canonical_name(wanted)) return entry;
    names.push_back(entry.name);
  }
  throw InputError("'{}' is not a preset of {}. {}", one_line(wanted), name,
                   suggest(wanted, names));
}

}  // namespace embers
