#include "scenes/scene.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scenes/dynamics.hpp"

namespace embers {
namespace {

void require_kernels(const Scene& scene, const Settings& settings) {
  std::vector<std::string_view> names;
  for (const Dynamics::KernelRow& kernel : scene.dynamics->rows())
    names.push_back(info_of(kernel.row).key);
  names.emplace_back("clear");
  if (!scene.style.spheres) names.emplace_back("bounds");
  for (const auto& [kernel, size] : settings.helper_local_sizes) {
    if (std::ranges::count(names, kernel) == 0)
      throw InputError("{} has no kernel '{}'. {}", scene.name, kernel, suggest(kernel, names));
  }
}

}  // namespace

std::span<const Scene* const> all_scenes() {
  static constexpr std::array table{&fountain_scene, &flow_scene, &galaxy_scene, &collide_scene};
  return table;
}

const Scene& find_scene(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Scene* scene : all_scenes()) {
    if (scene->name == name) return *scene;
    names.push_back(scene->name);
  }
  throw InputError("'{}' is not a scene. {}", one_line(name), suggest(name, names));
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
  require_kernels(*this, settings);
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
