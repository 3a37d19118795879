#include "demo/render/look.hpp"

#include <fmt/format.h>

namespace embers {

std::string Look::palette_glsl() const {
  std::string sum;
  std::array<float, 3> last{};
  for (size_t i = 0; i < palette.size(); ++i) {
    const auto& [red, green, blue] = palette[i];
    sum += fmt::format(" + vec3({:f}, {:f}, {:f})", red - last[0], green - last[1], blue - last[2]);
    if (i > 0)
      sum += fmt::format(" * clamp(heat * {}.0 - {}.0, 0.0, 1.0)", palette.size() - 1, i - 1);
    last = palette[i];
  }
  return fmt::format("vec3 palette(float heat) {{ return ({}) * {}; }}\n", sum,
                     style.fades ? "min(heat * 6.0, 1.0)" : "1.0");
}

}  // namespace embers
