
#include <fmt/format.h>

#include "base/files/kernel_file.hpp"
#include "base/text.hpp"
#include "demo/status/rates.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {

void draw_overlay(const View& view) {
  const Status& status = view.status;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {7 * view.theme.scale, 0});
  draw_title(view);
  const FontScope font(view.theme.small);
  one_row(fmt::format("{} {}{}", status.device().platform, status.device().driver,
                      status.gl.software ? " · drawn by the CPU" : ""),
          colours::dim);
  ImGui::PopStyleVar();
  one_row(fmt::format(
      "{} · {} · {} build",
      status.kernel_file ? one_line(status.kernel_file->name(), 16) : std::string(status.scene),
      count_text(status), name_of(status.resolved.build)));
  draw_figures(view, true);
  draw_frames(view, 200 * view.theme.scale);
  divider();
  draw_unit_picture(view, view.graphed.kernels.front().local_size);
  if (const Mark* mark = view.history.last_experiment()) {
    divider();
    draw_change(view, *mark);
  }
  draw_state(view);
}

void draw_compact_overlay(const View& view) {
  const Status& status = view.graphed;
  const Summary& summary = view.history.latest();
  const FontScope font(view.theme.small);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, view.theme.scale});
  one_row(status.device().name, colours::dim);
  const auto row = [&](std::string_view name, Timing timing, ImU32 colour, std::string_view more) {
    text(fmt::format("{} {}", name,
                     summary[timing].count > 0 ? format_duration(summary[timing].median) : "–"),
         colour);
    ImGui::SameLine();
    right_aligned(more);
  };
  const KernelWork& main = status.kernels.front();
  row(main.name, main.timing, colours::accent,
      fmt::format("{}local size {}", status.resolved.build == Build::debug ? "debug, " : "",
                  main.size_name()));
  row("frame's work", Timing::work, colours::text,
      fmt::format("{:.0f} frames/s", rates_of(status, summary).fps));
  draw_graph(view, 52 * view.theme.scale);
  if (const Mark* mark = view.history.last_experiment()) {
    const Effect effect = mark->effect_on(mark->kernel);
    wrapped(fmt::format("{}: {} {}", mark->label(), mark->kernel_name,
                        effect.words.empty() ? "…" : effect.words),
            colour_of(effect));
  }
  ImGui::PopStyleVar();
}

}  // namespace embers
