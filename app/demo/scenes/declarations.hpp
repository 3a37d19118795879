// What a --kernel file says about itself, in comments such as `// @slider height 3 0 10`.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/files/kernel_file.hpp"
#include "demo/settings/palette.hpp"
#include "demo/settings/settings.hpp"

namespace embers {

constexpr size_t max_own_sliders = 12;
constexpr uint32_t max_spares = 4;

// Its text points into the file's source.
struct Declarations {
  std::vector<Parameter> sliders;
  Palette palette;  // empty if it declares none
  uint32_t spares = 0;
  std::optional<bool> has_floor;
  Settings settings;  // its camera, and its values for the scene's parameters
};

// None for a null file. Throws InputError, with the file and the line.
Declarations declarations_of(const KernelFile* file);

}  // namespace embers
