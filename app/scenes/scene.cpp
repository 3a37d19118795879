#include "scenes/scene.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace embers {

const Scene& find_scene(Scenes scenes, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Scene* scene : scenes) {
    if (scene->name == name) return *scene;
    names.push_back(scene->name);
  }
  throw InputError("'{}' is not a scene. {}", one_line(name), suggest(name, names));
}

size_t Scene::kernel_index(std::string_view kernel) const {
  const auto found = std::ranges::find(kernels, kernel, &KernelInfo::name);
  if (found != kernels.end()) return static_cast<size_t>(found - kernels.begin());
  std::vector<std::string_view> names;
  for (const KernelInfo& info : kernels) {
    if (info.shape != KernelInfo::Shape::banded) names.push_back(info.name);
  }
  throw InputError("{} has no kernel '{}'. {}", name, one_line(kernel), suggest(kernel, names));
}

void Scene::file_local_sizes(Settings& settings) const {
  for (const auto& [kernel, size] : std::exchange(settings.named_local_sizes, {})) {
    const size_t row = kernel_index(kernel);
    if (kernels[row].shape == KernelInfo::Shape::banded)
      throw InputError("the {} kernel always has one work-item to a group. Leave it out.", kernel);
    if (row == 0) settings.local_size = size;
    if (row != 0 && size) settings.named_local_sizes[kernel] = size;
  }
}

size_t Scene::parameter_index(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  if (found != parameters.end()) return static_cast<size_t>(found - parameters.begin());
  std::vector<std::string_view> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Parameter::name);
  throw InputError("'{}' is not a parameter of {}. {}", one_line(parameter), name,
                   suggest(parameter, names));
}

std::vector<double> Scene::parameter_values(const Settings& settings) const {
  if (!has_wells && !settings.wells.empty())
    throw InputError("{} has no wells. Leave them out, or choose the scene flow.", name);
  std::vector<double> values;
  for (const Parameter& parameter : parameters) values.push_back(parameter.initial);
  for (const auto& [key, value] : settings.parameters) {
    const size_t index = parameter_index(key);
    const Parameter& parameter = parameters[index];
    if (!parameter.choices.empty()) {
      throw InputError("{} cannot be {}. Choose from: {}.", key, value,
                       fmt::join(parameter.choices, ", "));
    }
    if (value < parameter.min || value > parameter.max ||
        (parameter.whole && value != std::round(value))) {
      throw InputError("{} cannot be {}. Give a {}number from {} to {}.", key, value,
                       parameter.whole ? "whole " : "", parameter.min, parameter.max);
    }
    values[index] = value;
  }
  for (const auto& [key, word] : settings.choices) {
    const size_t index = parameter_index(key);
    const Parameter& parameter = parameters[index];
    const auto found = std::ranges::find(parameter.choices, word);
    if (found == parameter.choices.end()) {
      throw InputError("{} cannot be '{}'. {}", key, one_line(word),
                       parameter.choices.empty() ? fmt::format("Give a number from {} to {}.",
                                                               parameter.min, parameter.max)
                                                 : suggest(word, parameter.choices));
    }
    values[index] = static_cast<double>(found - parameter.choices.begin());
  }
  return values;
}

}  // namespace embers
