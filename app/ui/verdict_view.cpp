#include "ui/verdict_view.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ui/setting_rows.hpp"

namespace embers {
namespace {

double total_ms(const Verdict& verdict) {
  double ms = 0;
  for (const FramePart& part : verdict.parts) ms += part.ms;
  return ms;
}

// The advice if there is any, else the two largest parts.
void draw_gist(const View& view) {
  const Verdict& verdict = view.findings.verdict;
  const FontScope font(view.theme.small);
  if (!verdict.advice.key.empty()) {
    return one_row(
        fmt::format("Try {}: {}", verdict.advice.what, format_change(verdict.advice_ratio)),
        colours::good);
  }
  if (verdict.parts.empty()) return text("");
  const auto share = [&](const FramePart& part) {
    return fmt::format("{:.0f}% {}", 100 * part.ms / total_ms(verdict), part.name);
  };
  one_row(share(verdict.parts[0]) + " · " + share(verdict.parts[1]), colours::dim);
}

}  // namespace

ImU32 colour_of(const FramePart& part) {
  if (part.bound == Bound::launch) return colours::selected;
  if (part.bound == Bound::transfer) return colour_of(Timing::release);
  if (part.bound == Bound::draw) return colour_of(Timing::gl);
  return colour_of(part.bound ? Timing::ui : Timing::wait);
}

void draw_time_bar(const View& view, float height) {
  const Verdict& verdict = view.findings.verdict;
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::Dummy({width, height});
  tooltip(verdict.frame_text);
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddRectFilled(at, {at.x + width, at.y + height}, colours::well);
  float left = at.x;
  for (const FramePart& part : verdict.parts) {
    const float right = left + width * static_cast<float>(part.ms / total_ms(verdict));
    if (right - left > 1)
      canvas.AddRectFilled({std::round(left), at.y}, {std::round(right) - 1, at.y + height},
                           colour_of(part));
    left = right;
  }
}

void draw_verdict_row(View& view) {
  const Verdict& verdict = view.findings.verdict;
  const float button = std::round(62 * view.theme.scale);
  const float room = ImGui::GetContentRegionAvail().x - button;
  const float left = ImGui::GetCursorPosX();
  {
    const FontScope font(view.theme.strong);
    ImGui::AlignTextToFramePadding();
    one_row(verdict.headline, colours::text, room - 4 * view.theme.scale);
  }
  ImGui::SameLine(left + room);
  if (verdict.advice.key.empty()) {
    if (ImGui::Button("Why?", {button, 0})) view.commands.push_back(Command::why);
  } else if (toggle_button("Try it", true, button)) {
    set_from_text(view, verdict.advice.key, verdict.advice.value);
  }
  tooltip(verdict.advice_text);
  draw_time_bar(view, std::round(7 * view.theme.scale));
  draw_gist(view);
}

void draw_verdict_summary(const View& view) {
  {
    const FontScope font(view.theme.strong);
    one_row(view.findings.verdict.headline);
  }
  draw_time_bar(view, std::round(7 * view.theme.scale));
  draw_gist(view);
}

}  // namespace embers
