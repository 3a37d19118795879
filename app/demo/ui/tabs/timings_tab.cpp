#include "demo/status/rates.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/tabs/tabs.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

void heading_row(std::string_view title) {
  ImGui::TableNextColumn();
  text(title, colours::accent);
  for (const std::string_view column : {"median", "p99", "max"}) {
    ImGui::TableNextColumn();
    right_aligned(column, colours::dim);
  }
}

void timing_row(const View& view, const TimingInfo& timing) {
  ImGui::TableNextColumn();
  text(timing.label, colours::dim);
  tooltip(timing.help);
  const Stats& stats = view.history.latest()[timing.id];
  for (const double ms : {stats.median, stats.p99, stats.max}) {
    ImGui::TableNextColumn();
    right_aligned(stats.count > 0 ? format_duration(ms) : "–");
  }
}

}  // namespace

void timings_tab(View& view) {
  constexpr std::array commands{Command::pin_baseline, Command::copy_markdown,
                                Command::copy_command_line};
  const bool pinned = view.controls.baseline.has_value();
  if (const auto clicked = choice_buttons(
          name_list(pinned ? "Unpin" : "Pin baseline", "Copy Markdown", "Copy command"),
          pinned ? 0 : SIZE_MAX, SIZE_MAX)) {
    view.commands.push_back(commands.at(*clicked));
  }
  const FontScope font(view.theme.small);
  if (ImGui::BeginTable("timings", 4, ImGuiTableFlags_SizingStretchSame)) {
    heading_row("Device");
    for (const TimingInfo& timing : view.graphed.device_timings()) timing_row(view, timing);
    heading_row("Host");
    for (const TimingInfo& timing : host_timings) timing_row(view, timing);
    ImGui::EndTable();
  }
  const Rates rates = rates_of(view.graphed, view.history.latest());
  text(fmt::format("{:.1f} frames a second; the slowest 1% come at {:.1f}.", rates.fps,
                   rates.one_percent_low_fps));

  const auto& marks = view.history.marks();
  const float lowest = ImGui::GetIO().DisplaySize.y - 7 * ImGui::GetTextLineHeightWithSpacing();
  for (auto mark = marks.rbegin(); mark != marks.rend() && ImGui::GetCursorPosY() < lowest;
       ++mark) {
    if (mark->incidental()) continue;
    divider();
    draw_change(view, *mark);
    ImGui::Spacing();
  }
}

}  // namespace embers
