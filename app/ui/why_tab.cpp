#include <fmt/format.h>

#include <cmath>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "ui/bars.hpp"
#include "ui/setting_rows.hpp"
#include "ui/tabs.hpp"
#include "ui/verdict_view.hpp"

namespace embers {
namespace {

void ranked_causes(const View& view) {
  constexpr double worth_a_remark = 0.1;
  const std::vector<FramePart>& parts = view.findings.verdict.parts;
  double whole_ms = 0;
  for (const FramePart& part : parts) whole_ms += part.ms;
  for (size_t i = 0; i < parts.size(); ++i) {
    const FramePart& part = parts[i];
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float line = ImGui::GetTextLineHeight();
    ImGui::GetWindowDrawList()->AddRectFilled(
        {at.x, at.y + 0.2F * line}, {at.x + 0.6F * line, at.y + 0.8F * line}, colour_of(part));
    ImGui::Indent(line);
    text(fmt::format("{}. {}", i + 1, title_case(part.name)));
    ImGui::SameLine();
    right_aligned(fmt::format("{} · {:.0f}%", format_duration(part.ms), 100 * part.ms / whole_ms));
    if (!part.detail.empty() && (!part.bound || part.ms > worth_a_remark * whole_ms)) {
      for (const std::string_view sentence : split(part.detail, '\n')) remark(view, sentence);
    }
    ImGui::Unindent(line);
  }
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
  const Findings& findings = view.findings;
  const Verdict& verdict = findings.verdict;
  {
    const FontScope font(view.theme.strong);
    wrapped(verdict.headline, colours::accent);
  }
  draw_time_bar(view, std::round(16 * view.theme.scale));
  ranked_causes(view);
  divider();
  if (!verdict.advice_text.empty())
    wrapped(verdict.advice_text, verdict.advice.key.empty() ? colours::text : colours::good);
  if (!verdict.advice.key.empty() && toggle_button("Try it", true, -FLT_MIN))
    set_from_text(view, verdict.advice.key, verdict.advice.value);
  if (findings.remedies && findings.remedies->as_it_is.timed())
    remedy_bars(view, *findings.remedies);
  if (!findings.remedies)
    remark(view,
           "Advice comes once the settings have been left alone for a moment, and it has been "
           "measured.");
  const auto clicked = action_buttons(
      name_list("Find the slow lines (E)", findings.remedies ? "Measure again" : "Measure now"));
  if (clicked) view.commands.push_back(clicked == 0U ? Command::explain : Command::diagnose);
  for (const Warning& warning : view.status.warnings) {
    if (warning.id != "vsync") remark(view, warning.text, colours::warning);
  }
}

}  // namespace embers
