#include <fmt/format.h>

#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "demo/ui/bars.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/setting_rows.hpp"
#include "demo/ui/tabs/tabs.hpp"

namespace embers {
namespace {

// In the graph's colours: its kernels, and grey for the rest.
void part_bar(const View& view, const FramePart& part) {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::GetContentRegionAvail().x, std::round(5 * view.theme.scale));
  ImGui::Dummy(size);
  const auto stretch = [&](double from_ms, double to_ms, ImU32 colour) {
    const auto x = [&](double ms) {
      return at.x + size.x * static_cast<float>(part.share * std::min(ms / part.ms, 1.0));
    };
    ImGui::GetWindowDrawList()->AddRectFilled({x(from_ms), at.y}, {x(to_ms), at.y + size.y},
                                              colour);
  };
  if (part.ms <= 0) return;
  double ms = 0;
  for (const auto& [kernel, kernel_ms] : part.kernels) {
    stretch(ms, ms + kernel_ms, colour_of(kernel));
    ms += kernel_ms;
  }
  stretch(ms, part.ms, colours::rest);
}

void ranked_causes(const View& view) {
  constexpr double worth_a_remark = 0.1;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 2 * view.theme.scale});
  for (const FramePart& part : view.measured.verdict.parts) {
    text(title_case(part.name));
    ImGui::SameLine();
    right_aligned(fmt::format("{} · {:.0f}%", format_duration(part.ms), 100 * part.share));
    part_bar(view, part);
    if (!part.detail.empty() && (!part.bound || part.share > worth_a_remark)) {
      for (const std::string_view sentence : split(part.detail, '\n')) remark(view, sentence);
    }
    ImGui::Spacing();
  }
  ImGui::PopStyleVar();
}

void remedy_bars(const View& view, const RemedyRace& race) {
  std::vector<Bar> bars{{"as it is", race.as_it_is.ms}};
  for (const auto& [remedy, result] : race.tried)
    bars.push_back({remedy.what, result.ms, result.timed() ? "" : "not timed", colours::selected,
                    result.reason});
  remark(view, "A whole frame with one setting changed:");
  tooltip(
      "These frames run on a copy of the particles. They are drawn without the UI, and never "
      "shown.");
  draw_bars(view, bars);
}

}  // namespace

void why_tab(View& view) {
  const Measurements& measured = view.measured;
  const Verdict& verdict = measured.verdict;
  {
    const FontScope font(view.theme.strong);
    wrapped(verdict.headline + (view.controls.paused ? ", while paused" : ""), colours::accent);
  }
  ranked_causes(view);
  divider();
  if (!verdict.advice_text.empty())
    wrapped(verdict.advice_text, verdict.advice.key.empty() ? colours::text : colours::good);
  if (!verdict.advice.key.empty() && toggle_button("Try it", true, -FLT_MIN))
    set_from_text(view, verdict.advice.key, verdict.advice.value);
  if (measured.remedies && measured.remedies->as_it_is.timed())
    remedy_bars(view, *measured.remedies);
  if (view.controls.diagnosing) draw_activity(view);
  if (!measured.remedies && !view.controls.diagnosing)
    remark(view,
           "These parts are from the live frames. Measure to learn what bounds the kernels, "
           "and what would help.");
  const auto clicked = action_buttons(name_list(
      "Find the slow lines (E)",
      view.controls.diagnosing ? "Stop" : (measured.remedies ? "Measure again" : "Measure (W)")));
  if (clicked) view.commands.push_back(clicked == 0U ? Command::explain : Command::diagnose);
  for (const Warning& warning : view.status.warnings) {
    if (warning.id != "vsync") remark(view, warning.text, colours::warning);
  }
}

}  // namespace embers
