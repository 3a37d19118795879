#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

constexpr auto timeline_steps =
    std::to_array<std::pair<Timing, std::string_view>>({{Timing::acquire, "acquire"},
                                                        {Timing::wait, "kernels"},
                                                        {Timing::release, "release"},
                                                        {Timing::gl, "draw"}});

struct Stint {
  size_t lane;
  double start_ms;
  double ms;
  std::string_view name;
  ImU32 colour;
};

std::vector<Stint> stints_of(const RecentFrame& frame) {
  std::vector<Stint> stints;
  for (const Span& span : frame.spans) {
    const auto step =
        std::ranges::find(timeline_steps, span.what, &std::pair<Timing, std::string_view>::first);
    if (step != timeline_steps.end())
      stints.push_back({0, span.start_ms, span.ms, step->second, colours::rest});
    if (!span.kernel.empty())
      stints.push_back({1, span.start_ms, span.ms, span.kernel, colour_of(span.what)});
    if (span.what == Timing::draw)
      stints.push_back({2, span.start_ms, frame.sample.ms[Timing::draw], "draw", colours::rest});
  }
  return stints;
}

}  // namespace

void draw_timeline(const View& view, const RecentFrame& frame) {
  const FontScope font(view.theme.small);
  const std::vector<Stint> stints = stints_of(frame);
  if (stints.empty()) return;
  const double start_ms = stints.front().start_ms;
  double length_ms = 0.001;
  for (const Stint& stint : stints)
    length_ms = std::max(length_ms, stint.start_ms + stint.ms - start_ms);

  constexpr auto lanes = name_list("Host", "OpenCL", "OpenGL");
  const float unit = view.theme.scale;
  const float row = std::round(ImGui::GetTextLineHeight() + 8 * unit);
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float left = origin.x + text_size("OpenGL  ").x;
  const float right = origin.x + ImGui::GetContentRegionAvail().x;
  ImGui::Dummy({right - origin.x, row * lanes.size()});
  const auto x = [&](double ms) {
    return std::round(left + (right - left - 1) * static_cast<float>((ms - start_ms) / length_ms));
  };
  const auto top = [&](size_t lane) { return origin.y + row * static_cast<float>(lane); };
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    draw_text({origin.x, top(lane) + 3 * unit}, colours::dim, lanes.at(lane));
    canvas.AddRectFilled({left, top(lane)}, {right, top(lane + 1) - 2 * unit}, colours::well);
  }
  for (const Stint& stint : stints) {
    const ImVec2 from(x(stint.start_ms), top(stint.lane));
    const ImVec2 to(std::max(x(stint.start_ms + stint.ms) - 1, from.x + 1),
                    from.y + row - 2 * unit);
    canvas.AddRectFilled(from, to, stint.colour);
    if (text_size(stint.name).x + 6 * unit < to.x - from.x)
      draw_text({from.x + 3 * unit, from.y + 3 * unit},
                stint.lane == 1 ? colours::well : colours::text, stint.name);
    if (ImGui::IsMouseHoveringRect(from, to))
      tooltip(fmt::format("{}: {}", stint.name, format_duration(stint.ms)));
  }

  std::string totals;
  for (const auto& [timing, name] : timeline_steps)
    totals += fmt::format("{}{} {}", totals.empty() ? "" : " · ", name,
                          format_duration(frame.sample.ms[timing]));
  wrapped(totals);
  wrapped("The three rows have clocks of their own, so they line up only roughly.", colours::dim);
}

}  // namespace embers
