#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "demo/ui/graph_scale.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

constexpr size_t legend_columns = 3;
constexpr std::string_view rest_help =
    "All of the frame's work that is no kernel: starting the kernels, handing their output to "
    "OpenGL, and drawing.";

struct Plot : GraphScale {
  ImVec2 min, max;

  float x(double ms) const {
    return std::round(min.x +
                      (max.x - min.x) * static_cast<float>((ms - start_ms) / (end_ms - start_ms)));
  }
  float y(double ms) const {
    return std::round(max.y - (max.y - min.y) * static_cast<float>(std::min(ms / top_ms, 1.0)));
  }
};

// A white cap says that a column goes on past the top.
void draw_columns(const View& view, const Plot& plot) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  for (const GraphColumn& column : plot.columns) {
    const FrameSample& frame = column.frame->sample;
    const auto layer = [&](double from_ms, double to_ms, ImU32 colour) {
      if (plot.y(to_ms) >= plot.y(from_ms)) return;
      canvas.AddRectFilled(
          {plot.x(column.start_ms), plot.y(to_ms)}, {plot.x(column.end_ms), plot.y(from_ms)},
          frame.disturbed ? (colour & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 110) : colour);
    };
    double ms = 0;
    for (size_t row = 0; row < max_kernels; ++row) {
      const double below_ms = std::exchange(ms, ms + frame.ms[kernel_timing(row)]);
      layer(below_ms, ms, colour_of(kernel_timing(row)));
    }
    layer(ms, frame.ms[Timing::work], colours::rest);
    if (frame.ms[Timing::work] > plot.top_ms)
      canvas.AddRectFilled({plot.x(column.start_ms), plot.min.y},
                           {plot.x(column.end_ms), plot.min.y + 3 * view.theme.scale},
                           colours::text);
  }
}

void draw_axis(const Plot& plot, float gap) {
  const auto [unit, per_ms] = plot.top_ms < 1      ? std::pair{"µs", 1e3}
                              : plot.top_ms < 1000 ? std::pair{"ms", 1.0}
                                                   : std::pair{"s", 1e-3};
  for (const double share : {0.5, 1.0}) {
    const float y = plot.y(plot.top_ms * share);
    ImGui::GetWindowDrawList()->AddRectFilled({plot.min.x, y}, {plot.max.x, y + 1}, colours::grid);
    if (share < 1 && plot.max.y - plot.min.y < 3.5F * ImGui::GetTextLineHeight()) continue;
    const std::string label = fmt::format("{:.5g} {}", plot.top_ms * share * per_ms, unit);
    const ImVec2 size = text_size(label);
    draw_text({plot.min.x - gap - size.x, y - size.y * static_cast<float>(0.9 - 0.8 * share)},
              colours::dim, label);
  }
}

// A label stands over its own frames, or not at all.
void draw_stretches(const View& view, const Plot& plot) {
  const float line = std::max(std::round(view.theme.scale), 1.0F);
  for (const GraphStretch& stretch : plot.stretches) {
    const float left = plot.x(stretch.start_ms);
    const bool is_quiet = stretch.mark != nullptr && stretch.mark->incidental();
    const ImU32 colour = is_quiet ? colours::dim : colours::text;
    const float top = plot.min.y - ImGui::GetTextLineHeight();
    if (stretch.start_ms > plot.start_ms)
      ImGui::GetWindowDrawList()->AddRectFilled({left - line, top}, {left, plot.max.y}, colour);
    if (left + 4 * line + text_size(stretch.label).x <= plot.x(stretch.end_ms))
      draw_text({left + 3 * line, top}, colour, stretch.label);
  }
}

void frame_tooltip(const View& view, const RecentFrame& frame) {
  const FrameSample& sample = frame.sample;
  const float line = ImGui::GetTextLineHeight();
  begin_tooltip(14 * line);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, view.theme.scale});
  text(
      fmt::format("Frame {}: {} of work", sample.number, format_duration(sample.ms[Timing::work])));
  const auto row = [&](std::string_view name, double ms, ImU32 colour) {
    swatch(ImGui::GetCursorScreenPos(), colour);
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + 0.8F * line);
    text(name, colours::dim);
    ImGui::SameLine(7 * line);
    text(format_duration(ms));
  };
  for (const KernelWork& kernel : view.graphed.kernels)
    row(kernel.name, sample.ms[kernel.timing], colour_of(kernel.timing));
  row("the rest", std::max(sample.ms[Timing::work] - sample.ms[Timing::kernels], 0.0),
      colours::rest);
  if (sample.disturbed) text("Not counted: an experiment ran", colours::warning);
  text("Click for its timeline", colours::dim);
  ImGui::PopStyleVar();
  ImGui::EndTooltip();
}

void follow_pointer(const View& view, const Plot& plot) {
  const float x = ImGui::GetIO().MousePos.x;
  const auto column = std::ranges::find_if(
      plot.columns, [&](const GraphColumn& one) { return x < plot.x(one.end_ms); });
  if (x < plot.min.x || column == plot.columns.end()) return;
  ImGui::GetWindowDrawList()->AddRectFilled({plot.x(column->start_ms), plot.min.y},
                                            {plot.x(column->end_ms), plot.max.y},
                                            IM_COL32(255, 255, 255, 90));
  frame_tooltip(view, *column->frame);
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) view.controls.picked_frame = *column->frame;
}

}  // namespace

void draw_graph(const View& view, float height) {
  const FontScope font(view.theme.small);
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const float gap = 5 * view.theme.scale;
  ImGui::Dummy({width, height});
  const bool is_hovered = ImGui::IsItemHovered();

  const std::optional<Baseline>& pinned = view.controls.baseline;
  const Plot plot{GraphScale(view.history, pinned ? pinned->work.median : 0),
                  {std::round(origin.x + text_size("800 ms").x + gap),
                   std::round(origin.y + ImGui::GetTextLineHeight())},
                  {origin.x + width, std::round(origin.y + height)}};
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddRectFilled(plot.min, plot.max, colours::well);
  draw_columns(view, plot);
  draw_axis(plot, gap);
  if (pinned) {
    const float y = plot.y(pinned->work.median);
    canvas.AddRectFilled({plot.min.x, y - 1}, {plot.max.x, y + 1}, colours::baseline);
  }
  draw_stretches(view, plot);
  if (is_hovered) follow_pointer(view, plot);
}

float legend_height(const View& view) {
  const FontScope font(view.theme.small);
  return ImGui::GetTextLineHeight() *
         static_cast<float>(divide_up(view.graphed.kernels.size() + 1, legend_columns));
}

// In fixed columns, so that entries stay put while their figures change.
void draw_legend(const View& view) {
  const FontScope font(view.theme.small);
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x / legend_columns;
  const float line = ImGui::GetTextLineHeight();
  const Summary& summary = view.history.latest();
  size_t place = 0;
  const auto entry = [&](std::string_view name, double ms, ImU32 colour, std::string_view help) {
    const size_t row = place / legend_columns;
    const ImVec2 at(origin.x + width * static_cast<float>(place++ % legend_columns),
                    origin.y + line * static_cast<float>(row));
    swatch(at, colour);
    const std::string time = ms > 0 ? format_duration(ms) : "";
    std::string shown(name);
    for (size_t kept = name.size();
         kept > 3 && text_size(shown).x + text_size(time).x > width - line * 1.1F;)
      shown = fmt::format("{}..", name.substr(0, --kept));
    draw_text({at.x + line * 0.72F, at.y}, colours::dim, shown);
    draw_text({at.x + line * 0.95F + text_size(shown).x, at.y}, colours::text, time);
    ImGui::SetCursorScreenPos(at);
    ImGui::Dummy({width, line});
    tooltip(help);
  };
  double rest_ms = summary[Timing::work].median;
  for (const KernelWork& kernel : view.graphed.kernels) {
    entry(kernel.name, summary[kernel.timing].median, colour_of(kernel.timing), kernel.help);
    rest_ms -= summary[kernel.timing].median;
  }
  entry("the rest", rest_ms, colours::rest, rest_help);
  ImGui::SetCursorScreenPos(origin);
  ImGui::Dummy({0, legend_height(view)});
}

}  // namespace embers
