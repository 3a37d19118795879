#include "ui/local_size_slider.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ui/widgets.hpp"

namespace embers {

std::optional<size_t> local_size_slider(const View& view) {
  const FontScope font(view.theme.small);
  const float unit = view.theme.scale;
  const float line = ImGui::GetTextLineHeight();
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::InvisibleButton("local size", {width, 2 * line + 17 * unit});
  const bool held = ImGui::IsItemActive();
  tooltip(
      "Work-items in each work-group of the main kernel ([ and ]). A size that is not a multiple "
      "of the preferred one leaves lanes idle. Some drivers run sizes past the limit that they "
      "report.");

  const size_t largest = view.status.device().max_local_size;
  const float octaves = std::max(std::log2(static_cast<float>(largest)), 1.0F);
  const float left = origin.x + 9 * unit;
  const float length = width - 18 * unit;
  const float y = origin.y + line + 9 * unit;
  const auto x_of = [&](size_t size) {
    return left +
           length * std::log2(static_cast<float>(std::clamp<size_t>(size, 1, largest))) / octaves;
  };

  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const size_t now = view.status.resolved.local_size;
  canvas.AddRectFilled({left, y - 2 * unit}, {left + length, y + 2 * unit}, colours::hovered,
                       2 * unit);
  for (size_t size = 1; size <= largest; size *= 2) {
    const std::string label = size < 1024 ? std::to_string(size) : fmt::format("{}k", size / 1024);
    canvas.AddCircleFilled({x_of(size), y}, 3.5F * unit, colours::hovered, 10);
    draw_text({x_of(size) - text_size(label).x / 2, y + 7 * unit},
              size == now ? colours::accent : colours::dim, label);
  }

  // Each label hangs on the side away from the other, so the two never overlap.
  const auto marker = [&](size_t size, const std::string& label, ImU32 colour, float text_x) {
    const float x = x_of(size);
    canvas.AddTriangleFilled({x - 4 * unit, y - 9 * unit}, {x + 4 * unit, y - 9 * unit},
                             {x, y - 3 * unit}, colour);
    draw_text({text_x, origin.y}, colour, label);
  };
  const KernelLimits& limits = view.status.limits;
  const std::string multiple = fmt::format("preferred multiple {}", limits.preferred_multiple);
  const std::string limit = fmt::format("kernel limit {}", limits.reported_limit);
  const float multiple_x =
      std::max(origin.x, x_of(limits.preferred_multiple) - text_size(multiple).x * 0.75F);
  const float limit_x = std::max(multiple_x + text_size(multiple).x + line,
                                 std::min(x_of(limits.reported_limit) - text_size(limit).x / 2,
                                          origin.x + width - text_size(limit).x));
  marker(limits.preferred_multiple, multiple, colours::good, multiple_x);
  marker(limits.reported_limit, limit, colours::warning, limit_x);
  if (now != driver_local_size)
    canvas.AddCircleFilled({x_of(now), y}, 6.5F * unit, colours::accent, 20);

  if (!held) return std::nullopt;
  const float octave =
      std::clamp(std::round((ImGui::GetIO().MousePos.x - left) / length * octaves), 0.0F, octaves);
  return std::min(size_t{1} << static_cast<int>(octave), largest);
}

}  // namespace embers
