// A scene's parameters: which it has, and where their values come from.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "demo/scenes/declarations.hpp"
#include "demo/scenes/scene.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

auto find_parameter(auto& parameters, std::string_view name) {
  return std::ranges::find_if(parameters, [&](const Parameter& parameter) {
    return parameter.name == name || canonical_name(parameter.name) == name;
  });
}

size_t index_among(std::span<const Parameter> parameters, std::string_view name,
                   std::string_view scene) {
  const auto found = find_parameter(parameters, name);
  if (found != parameters.end()) return static_cast<size_t>(found - parameters.begin());
  std::vector<std::string_view> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Parameter::name);
  throw InputError("'{}' is not a parameter of {}. {}", one_line(name), scene,
                   suggest(name, names));
}

void take_values(const Settings& settings, std::span<const Parameter> parameters,
                 std::string_view scene, std::vector<double>& values) {
  for (const auto& [key, value] : settings.parameters) {
    const size_t index = index_among(parameters, key, scene);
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
    const size_t index = index_among(parameters, key, scene);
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
}

// Embers itself reads those that restart or rebuild, and the one that holds the force.
bool only_kernels_read(const Scene& scene, const Parameter& parameter) {
  return scene.steady && parameter.cost == Parameter::Cost::nothing &&
         parameter.name != hold_force_parameter.name;
}

}  // namespace

size_t Scene::parameter_index(std::string_view parameter) const {
  return index_among(parameters, parameter, name);
}

std::vector<Parameter> Scene::parameters_with(const KernelFile* file) const {
  std::vector<Parameter> all(parameters.begin(), parameters.end());
  if (file == nullptr || is_job) return all;
  const Declarations declared = declarations_of(file);
  for (Parameter& parameter : all) {
    parameter.unused = parameter.name == "lifetime"
                           ? !declared.has_rebirth
                           : only_kernels_read(*this, parameter) &&
                                 file->code.find(parameter.name) == std::string::npos;
  }
  for (const Slider& slider : declared.sliders) {
    const auto same = find_parameter(all, canonical_name(slider.name));
    if (same == all.end()) {
      all.push_back(parameter_of(slider));
    } else if (only_kernels_read(*this, *same) && same->choices.empty() &&
               same->name == slider.name) {
      *same = parameter_of(slider);
    } else {
      throw InputError(
          "{}: @slider {}: {} has a '{}' of its own. Choose another name, or give it a value with "
          "@set.",
          file->name(), slider.name, name, same->name);
    }
  }
  return all;
}

// The preset comes first, then the kernel's file, then the user's own values.
std::vector<double> Scene::parameter_values(const Settings& settings, uint64_t particles) const {
  if (!has_wells && !settings.wells.empty())
    throw InputError("{} has no wells. Leave them out, or choose the scene flow.", name);
  std::vector<double> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), [&](const Parameter& parameter) {
    return parameter.fitted != nullptr && particles > 0 ? NAN : parameter.initial;
  });
  Settings of_preset;
  if (settings.is_live && !settings.kernel) find_field("set").parse(of_preset, live_set);
  find_field("set").parse(of_preset, preset(settings.preset).set);
  take_values(of_preset, parameters, name, values);

  const std::vector<Parameter> all = parameters_with(settings.kernel.get());
  const Declarations declared = declarations_of(settings.kernel.get(), is_job);
  for (const auto& pose : {settings.camera, declared.settings.camera}) {
    const auto is_far = [](double length) { return std::abs(length) > CameraPose::max_distance; };
    if (pose && !is_job &&
        (pose->distance < CameraPose::min_distance || is_far(pose->distance) ||
         std::ranges::any_of(pose->target, is_far)))
      throw InputError(
          "in {0}, the camera's distance is from {1} to {2}, and its point is within {2} of the "
          "origin.",
          name, CameraPose::min_distance, CameraPose::max_distance);
  }
  values.resize(all.size());
  for (const Slider& slider : declared.sliders)
    values[index_among(all, slider.name, name)] = slider.initial;
  try {
    take_values(declared.settings, all, name, values);
  } catch (const InputError& error) {
    throw InputError("{}: @set: {}", settings.kernel->name(), error.what());
  }
  take_values(settings, all, name, values);
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (std::isnan(values[i])) values[i] = parameters[i].fitted(values, particles);
  }
  return values;
}

void Scene::drop_stale_parameters(Settings& settings) const {
  const std::vector<Parameter> all = parameters_with(settings.kernel.get());
  std::erase_if(settings.parameters, [&](const auto& entry) {
    const auto found = find_parameter(all, entry.first);
    return found == all.end() || entry.second < found->min || entry.second > found->max;
  });
}

}  // namespace embers
