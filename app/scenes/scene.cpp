#include "scenes/scene.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace embers {

std::span<const Scene* const> all_scenes() {
  static constexpr std::array table{&fountain_scene};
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
  std::vector<double> values;
  for (const Parameter& parameter : parameters) values.push_back(parameter.initial);
  for (const auto& [key, value] : settings.parameters) {
    const size_t index = parameter_index(key);
    const Parameter& parameter = parameters[index];
    if (value < parameter.min || value > parameter.max ||
        (parameter.whole && value != std::round(value))) {
      throw InputError("{} cannot be {}. Give a {}number from {} to {}.", key, value,
                       parameter.whole ? "whole " : "", parameter.min, parameter.max);
    }
    values[index] = value;
  }
  return values;
}

}  // namespace embers
