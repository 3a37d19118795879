#include "scenes/user_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/embedded.hpp"
#include "core/error.hpp"
#include "scenes/dynamics.hpp"

namespace embers {
namespace {

constexpr std::string_view emitter_guide =
    R"(// Embers loads each particle, calls advance() and heat(), stores it and draws it. You have:
//   Particle    x, y, z, vx, vy, vz: metres and seconds, y up. DT is one step.
//   Birth       spot (in the unit square), cycle (0 to 1 in two minutes), early (seconds), random
//   Mouse       a ray from x, y, z along dx, dy, dz; pull is 1, -1, or 0 with no button held
//   particle_of(position, velocity), position_of(p), velocity_of(p), coast(p, ax, ay, az, seconds),
//   sine(turns), cosine(turns), positive(x), next_random(&birth.random), and #include "yours.h"
)";

constexpr std::string_view kernels_guide =
    "// Embers launches each __kernel here, so keep their names and arguments. You have:\n";

}  // namespace

std::string printable_kernel(const Scene& scene) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : scene.parameters) names.push_back(parameter.name);
  const auto middle = names.begin() + static_cast<ptrdiff_t>(names.size() / 2);
  return fmt::format(
      "// Run this with `embers {}--kernel FILE`, and edit it meanwhile: each save reloads it.\n"
      "{}{}//   Parameters  the sliders: {},\n//               {}\n\n{}",
      &scene == &fountain_scene ? "" : fmt::format("--scene {} ", scene.name),
      scene.dynamics->rows().front().row == Timing::step ? emitter_guide : kernels_guide,
      scene.helper_files.empty() ? ""
                                 : "//   Vector      x, y, z: vector_of, plus, minus, scaled, "
                                   "plus_scaled, inner, "
                                   "to_ray\n",
      fmt::join(names.begin(), middle, ", "), fmt::join(middle, names.end(), ", "),
      embedded_file(scene.kernel_file));
}

void require_scene_functions(const Scene& scene, const KernelFile& file) {
  std::string missing;
  for (const Dynamics::Function& function : scene.dynamics->functions()) {
    if (!file.mentions(function.name)) missing += fmt::format("\n  {}", function.signature);
  }
  if (missing.empty()) return;
  const bool has_kernel = file.code.find("kernel ") != std::string::npos;
  throw InputError("{} must define:{}\n'embers --print-kernel{}' gives a file to start from.{}",
                   file.path.string(), missing,
                   &scene == &fountain_scene ? "" : fmt::format(" --scene {}", scene.name),
                   has_kernel ? " To time a __kernel of your own, use 'embers sweep --kernel FILE "
                                "--entry NAME --global N --arg ...'."
                              : "");
}

std::string build_advice(const Scene& scene, const KernelFile& file, std::string_view log) {
  std::string advice;
  if (std::ranges::count(file.code, '{') > std::ranges::count(file.code, '}')) {
    advice = fmt::format(
        "{} has a {{ that is never closed, so the errors fall in the code that follows it.\n",
        file.name());
  }
  for (const Dynamics::Function& function : scene.dynamics->functions()) {
    if (log.find(fmt::format("conflicting types for '{}'", function.name)) != std::string::npos) {
      advice += fmt::format("{}() has the wrong signature. It must be: {}\n", function.name,
                            function.signature);
    }
  }
  return advice;
}

}  // namespace embers
