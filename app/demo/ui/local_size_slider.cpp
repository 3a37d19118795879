#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "demo/ui/parts.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {

std::optional<size_t> local_size_slider(const View& view, size_t now) {
  const FontScope font(view.theme.small);
  const float unit = view.theme.scale;
  const float line = ImGui::GetTextLineHeight();
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::InvisibleButton("local size", {width, line + 15 * unit});
  const bool held = ImGui::IsItemActive();

  const size_t largest = view.status.device().max_local_size;
  const float octaves = std::max(std::log2(static_cast<float>(largest)), 1.0F);
  const float left = origin.x + 9 * unit;
  const float length = width - 24 * unit;
  const float y = origin.y + 7 * unit;
  const auto x_of = [&](size_t size) {
    return left +
           length * std::log2(static_cast<float>(std::clamp<size_t>(size, 1, largest))) / octaves;
  };

  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddRectFilled({left, y - 2 * unit}, {left + length, y + 2 * unit}, colours::hovered,
                       2 * unit);
  for (size_t size = 1; size <= largest; size *= 2) {
    const std::string label =
        size < 1024 || largest <= 1024 ? std::to_string(size) : fmt::format("{}k", size / 1024);
    canvas.AddCircleFilled({x_of(size), y}, 3.5F * unit, colours::hovered, 10);
    draw_text({x_of(size) - text_size(label).x / 2, y + 7 * unit},
              size == now ? colours::accent : colours::dim, label);
  }

  if (now != driver_local_size)
    canvas.AddCircleFilled({x_of(now), y}, 6.5F * unit, colours::accent, 20);

  if (!held) return std::nullopt;
  const float octave =
      std::clamp(std::round((ImGui::GetIO().MousePos.x - left) / length * octaves), 0.0F, octaves);
  return std::min(size_t{1} << static_cast<int>(octave), largest);
}

}  // namespace embers
