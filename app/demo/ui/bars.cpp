#include "demo/ui/bars.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/numbers.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {

std::optional<size_t> draw_bars(const View& view, std::span<const Bar> bars) {
  const FontScope font(view.theme.small);
  const float unit = view.theme.scale;
  const float width = ImGui::GetContentRegionAvail().x;
  const float height = ImGui::GetTextLineHeight() + 2 * unit;
  const auto figure = [](const Bar& bar) {
    return format_duration(bar.ms.median) + (bar.note.empty() ? "" : " · " + bar.note);
  };
  float label_width = 0;
  float figure_width = 0;
  std::vector<double> lengths{1e-9};
  for (const Bar& bar : bars) {
    label_width = std::max(label_width, text_size(bar.label).x + 8 * unit);
    if (bar.ms.count > 0)
      figure_width = std::max(figure_width, text_size(figure(bar)).x + 8 * unit);
    if (bar.ms.count > 0) lengths.push_back(bar.ms.p75);
  }
  // One bar far longer than several others is cut, with a gap to show it.
  std::ranges::sort(lengths, std::greater());
  const double longest_ms =
      lengths.size() > 6 && lengths[0] > 8 * lengths[1] ? 1.3 * lengths[1] : lengths[0];
  const float length = std::max(width - label_width - figure_width, 20 * unit);

  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  std::optional<size_t> clicked;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  for (size_t i = 0; i < bars.size(); ++i) {
    const Bar& bar = bars[i];
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::Dummy({width, height});
    if (ImGui::IsItemClicked()) clicked = i;
    if (!bar.help.empty()) tooltip(bar.help);
    draw_text({at.x, at.y + unit}, colours::text, bar.label);
    const auto x = [&](double ms) {
      return at.x + label_width +
             std::max(length * static_cast<float>(std::min(ms / longest_ms, 1.0)), unit);
    };
    if (bar.ms.count == 0) {
      draw_text({x(0), at.y + unit}, colours::dim, bar.note);
      continue;
    }
    const float middle = std::round(at.y + height / 2);
    canvas.AddRectFilled({at.x + label_width, at.y + 3 * unit},
                         {x(bar.ms.median), at.y + height - 3 * unit}, bar.colour);
    canvas.AddRectFilled({x(bar.ms.p25), middle - unit}, {x(bar.ms.p75), middle + unit},
                         colours::text);
    if (bar.ms.median > longest_ms) {
      canvas.AddLine({x(0.94 * longest_ms), at.y}, {x(0.92 * longest_ms), at.y + height},
                     colours::window, 4 * unit);
    }
    draw_text({x(bar.ms.p75) + 6 * unit, at.y + unit}, colours::dim, figure(bar));
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
  return clicked;
}

}  // namespace embers
