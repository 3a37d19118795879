// What a --kernel file says about its look and its sliders, in comments such as `// @trails 2`.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/files/kernel_file.hpp"
#include "demo/settings/palette.hpp"
#include "demo/settings/settings.hpp"
#include "kernel/job/declared.hpp"

namespace embers {

constexpr uint32_t max_spares = 4;

// Its text points into the file's source.
struct Declarations {
  Palette palette;  // empty if it declares none
  std::optional<bool> has_floor;
  Settings settings;  // its camera, its look, and its values for the scene's parameters

  // Not in a job.
  std::vector<Slider> sliders;
  uint32_t spares = 0;
  std::string_view colour;  // the function that stands in for heat()
  std::filesystem::path picture;
  bool has_rebirth = true;
};

inline Parameter parameter_of(const Slider& slider) {
  return {slider.name, slider.help, slider.initial, slider.min, slider.max};
}

// None for a null file. Throws InputError, with the file and the line.
Declarations declarations_of(const KernelFile* file, bool is_job = false);

}  // namespace embers
