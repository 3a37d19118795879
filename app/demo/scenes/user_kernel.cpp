#include "demo/scenes/user_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "demo/scenes/declarations.hpp"

namespace embers {
namespace {

std::string_view function_of(std::string_view signature) {
  const std::string_view start = signature.substr(0, signature.find('('));
  return start.substr(start.rfind(' ') + 1);
}

bool defines_function(const KernelFile& file, std::string_view signature) {
  const std::string_view function = function_of(signature);
  return file.mentions(function) || (function == "heat" && !declarations_of(&file).colour.empty());
}

std::string scene_flag(const Scene& scene) {
  return scene.name == Settings().scene ? "" : fmt::format(" --scene {}", scene.name);
}

}  // namespace

std::string printable_kernel(const Scene& scene) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : scene.parameters) names.push_back(parameter.name);
  const auto middle = names.begin() + static_cast<ptrdiff_t>(names.size() / 2);
  return fmt::format(
      "// Run this with `embers{} --kernel FILE`, and edit it meanwhile: each save reloads it.\n"
      "{}{}//   Parameters  the sliders: {},\n//               {}\n\n{}{}",
      scene_flag(scene), scene.code.guide,
      std::ranges::count(scene.code.before, "kernels/vector.cl") == 0
          ? ""
          : "//   Vector      x, y, z: vector_of, plus, minus, scaled, plus_scaled, inner, "
            "to_ray\n",
      fmt::join(names.begin(), middle, ", "), fmt::join(middle, names.end(), ", "),
      scene.code.source.empty() ? embedded_file(scene.code.file) : scene.code.source,
      scene.code.sequel.empty() ? "" : fmt::format("\n{}", embedded_file(scene.code.sequel)));
}

const Scene& scene_for(const KernelFile& file, Scenes scenes) {
  return **std::ranges::max_element(scenes, {}, [&](const Scene* scene) {
    const auto defined = std::ranges::count_if(
        scene->code.signatures,
        [&](std::string_view signature) { return defines_function(file, signature); });
    const auto named = std::ranges::count_if(scene->parameters, [&](const Parameter& parameter) {
      return file.code.find(fmt::format(".{}", parameter.name)) != std::string::npos;
    });
    return std::pair(defined == std::ssize(scene->code.signatures), named);
  });
}

void require_scene_functions(const Scene& scene, const KernelFile& file) {
  std::string missing;
  for (const std::string_view signature : scene.code.signatures) {
    if (!defines_function(file, signature)) missing += fmt::format("\n  {}", signature);
  }
  if (missing.empty()) return;
  if (2 * static_cast<size_t>(std::ranges::count(missing, '\n')) < scene.code.signatures.size() &&
      scene.code.signatures.size() > 3)
    throw InputError(
        "{} lacks:{}\nIf an earlier version printed it, make your changes anew in what 'embers "
        "--print-kernel{}' gives.",
        file.path.string(), missing, scene_flag(scene));
  const bool has_kernel = file.code.find("kernel ") != std::string::npos;
  throw InputError(
      "{}{} must define:{}\n'embers --print-kernel{}' gives a file to start from.",
      has_kernel ? "to run a __kernel as it is, give --global 1024, or write // @global 1024 with "
                   "just two slashes. If there are several, add --entry NAME. As a scene's file, "
                 : "",
      file.path.string(), missing, scene_flag(scene));
}

std::string build_advice(const Scene& scene, const KernelFile& file, std::string_view log) {
  std::string advice;
  if (std::ranges::count(file.code, '{') > std::ranges::count(file.code, '}')) {
    advice = fmt::format(
        "{} has a {{ that is never closed, so the errors fall in the code that follows it.\n",
        file.name());
  }
  for (const std::string_view signature : scene.code.signatures) {
    if (log.find(fmt::format("conflicting types for '{}'", function_of(signature))) !=
        std::string::npos) {
      advice += fmt::format("{}() has the wrong signature. It must be: {}\n",
                            function_of(signature), signature);
    }
  }
  return advice;
}

}  // namespace embers
