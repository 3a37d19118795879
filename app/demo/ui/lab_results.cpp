#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "demo/ui/bars.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/tabs/log_plot.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

std::string_view after_slash(std::string_view name) { return name.substr(name.find('/') + 1); }

void draw_group_bars(View& view, const LabGroup& group) {
  std::vector<Bar> bars;
  for (size_t i = 0; i < group.variants.size(); ++i) {
    const Result& result = group.variants[i].result;
    const std::string untimed = result.status == CaseStatus::ok
                                    ? "…"
                                    : fmt::format("{}: {}", name_of(result.status), result.reason);
    const bool chosen = result.name == view.controls.lab.shown_source;
    bars.push_back({std::string(after_slash(result.name)), result.ms,
                    result.timed() ? variant_note(group, i) : untimed,
                    chosen ? colours::baseline : colours::accent,
                    group.variants[i].about + " Click for its source."});
  }
  std::string& shown = view.controls.lab.shown_source;
  if (const auto clicked = draw_bars(view, bars)) {
    const std::string& name = group.variants[*clicked].result.name;
    shown = shown == name ? "" : name;
  }
}

void draw_curves(const View& view, const LabGroup& group) {
  const auto bytes_of = [](const LabVariant& variant) {
    return static_cast<double>(variant.counts.front().second);
  };
  LogPlot::Axis sizes{HUGE_VAL, 0};
  LogPlot::Axis rates{HUGE_VAL, 0};
  for (const LabVariant& variant : group.variants) {
    if (variant.rate <= 0) continue;
    sizes = {std::min(sizes.low, bytes_of(variant) / 1.5),
             std::max(sizes.high, bytes_of(variant) * 1.5)};
    rates = {std::min(rates.low, variant.rate / 1.5), std::max(rates.high, variant.rate * 1.5)};
  }
  if (rates.high == 0) return;
  const float unit = view.theme.scale;
  const LogPlot plot(view, std::round(130 * unit), sizes, rates);
  for (double rate = std::exp2(std::ceil(std::log2(rates.low))); rate < rates.high; rate *= 4)
    plot.label_up(rate, fmt::format("{:.3g}", rate));
  constexpr std::array palette{colours::accent, colours::baseline, colours::good};
  size_t series = 0;
  const LabVariant* previous = nullptr;
  const auto series_of = [](const LabVariant& variant) {
    return variant.result.name.substr(0, variant.result.name.find('/'));
  };
  for (const LabVariant& variant : group.variants) {
    if (variant.rate <= 0) continue;
    const bool continues = previous != nullptr && series_of(*previous) == series_of(variant);
    series += continues ? 0 : 1;
    const ImU32 colour = palette.at((series - 1) % palette.size());
    const ImVec2 at = plot.at(bytes_of(variant), variant.rate);
    if (continues)
      ImGui::GetWindowDrawList()->AddLine(plot.at(bytes_of(*previous), previous->rate), at, colour,
                                          1.5F * unit);
    ImGui::GetWindowDrawList()->AddCircleFilled(at, 3 * unit, colour, 10);
    if (series == 1) plot.label_across(bytes_of(variant), after_slash(variant.result.name));
    if (!continues && series > 1) ImGui::SameLine(0, 14 * unit);
    if (!continues) text(fmt::format("{}, {}", series_of(variant), group.unit), colour);
    previous = &variant;
  }
}

void draw_code(const View& view, const char* id, std::string_view code) {
  const FontScope font(view.theme.code);
  const float lines = std::min(static_cast<float>(std::ranges::count(code, '\n')) + 3, 24.0F);
  ImGui::PushStyleColor(ImGuiCol_ChildBg, colours::well);
  ImGui::BeginChild(id, {0, lines * ImGui::GetTextLineHeight()}, false,
                    ImGuiWindowFlags_HorizontalScrollbar);
  text(code);
  ImGui::EndChild();
  ImGui::PopStyleColor();
}

void draw_groups(View& view, const LabOutcome& outcome) {
  for (const LabGroup& group : outcome.groups) {
    text(group.title, colours::dim);
    const FontScope font(view.theme.small);
    if (group.shape == LabGroup::Shape::curves) {
      draw_curves(view, group);
      continue;
    }
    draw_group_bars(view, group);
    for (const LabVariant& variant : group.variants) {
      if (variant.result.name != view.controls.lab.shown_source) continue;
      wrapped(variant.about, colours::baseline);
      draw_code(view, "source", variant.source);
    }
  }
  if (!outcome.compiled_code.empty() && ImGui::CollapsingHeader("Compiled code")) {
    wrapped(compiled_code_note, colours::dim);
    draw_code(view, "compiled", outcome.compiled_code);
  }
}

// The texture's bottom row comes first.
void draw_picture(const View& view, Size size, ImVec2 room) {
  const float scale =
      std::min(room.x / static_cast<float>(size.width), room.y / static_cast<float>(size.height));
  const ImVec2 extent(scale * static_cast<float>(size.width),
                      scale * static_cast<float>(size.height));
  ImGui::Image(view.controls.lab.picture_texture, extent, {0, 1}, {1, 0});
}

}  // namespace

void draw_lab_results(View& view) {
  const LabOutcome& outcome = view.lab;
  const float left = ImGui::GetCursorPosX();
  const float width = ImGui::GetContentRegionAvail().x;
  {
    const FontScope font(view.theme.strong);
    one_row(outcome.lab->question, colours::accent, width - 186 * view.theme.scale);
  }
  const float buttons = 180 * view.theme.scale;
  ImGui::SameLine(left + width - buttons);
  const auto clicked = action_buttons(name_list("Copy Markdown", "Close"));
  if (clicked == 0U) view.commands.push_back(Command::copy_lab);
  if (clicked == 1U) view.controls.lab.open = false;
  wrapped(outcome.subject, colours::dim);
  if (view.controls.lab.running) draw_activity(view);
  if (!view.controls.lab.running)
    wrapped(outcome.finding.empty() ? "The lab was stopped before its end." : outcome.finding);
  for (const Warning& warning : outcome.warnings) wrapped(warning.text, colours::warning);

  const float picture_width = outcome.picture ? std::round(width * 0.36F) : 0;
  ImGui::BeginChild("figures", {-picture_width, 0});
  draw_groups(view, outcome);
  ImGui::EndChild();
  if (!outcome.picture) return;
  ImGui::SameLine();
  draw_picture(view, outcome.picture->size, ImGui::GetContentRegionAvail());
}

}  // namespace embers
