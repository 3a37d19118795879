#include <fmt/format.h>

#include <algorithm>

#include "ui/local_size_slider.hpp"
#include "ui/readout.hpp"
#include "ui/setting_rows.hpp"
#include "ui/tabs.hpp"
#include "ui/verdict_view.hpp"

namespace embers {
namespace {

// Under the graphs. It is fixed, so that no control moves with the scene or the news.
constexpr float controls_height = 314;

void effect_row(const View& view, std::string_view what, std::string_view until_then) {
  const FontScope font(view.theme.small);
  const Mark* mark = view.history.last_experiment(what);
  if (mark == nullptr) return one_row(until_then, colours::dim);
  const Effect effect = effect_of(*mark);
  one_row(
      effect.change.empty()
          ? mark->label() + (mark->after.kernel_ms > 0 ? "" : "…")
          : fmt::format("{} with {}, now {}: {}", format_duration(mark->before.kernel_ms),
                        mark->change.from, format_duration(mark->after.kernel_ms), effect.change),
      effect.colour);
  tooltip(fmt::format("The main kernel's median time before and after the change of {}.",
                      mark->label()));
}

void local_size_controls(View& view) {
  std::optional<size_t>& wanted = view.draft.local_size;
  const size_t size = wanted.value_or(view.status.resolved.local_size);
  row_label("Local size",
            "Type any size and press Enter. 'driver' passes no size, and leaves the choice to the "
            "driver.");
  const float third = (ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3;
  ImGui::SetNextItemWidth(third);
  setting_field(view, "local_size", local_size_name(size));
  ImGui::SameLine();
  if (toggle_button("driver", wanted == driver_local_size, third)) wanted = driver_local_size;
  ImGui::SameLine();
  if (toggle_button("auto##local size", !wanted, third)) {
    wanted.reset();
    view.draft.named_local_sizes.clear();
  }
  if (const auto held = local_size_slider(view, size)) wanted = held;
  const KernelLimits& limits = view.status.limits;
  effect_row(view, "local size",
             fmt::format("Preferred multiple {} · kernel's limit {}", limits.preferred_multiple,
                         limits.reported_limit));
}

void tab_buttons(View& view) {
  constexpr auto titles =
      name_list("Why", "Sweep", "Limits", "Timings", "Labs", "Scene", "Look", "Kernel", "Device");
  constexpr size_t first_row = 5;
  const size_t open = static_cast<size_t>(view.draft.tab) - 1;
  for (const size_t first : {size_t{0}, first_row}) {
    const auto row =
        std::span(titles).subspan(first, first == 0 ? first_row : titles.size() - first_row);
    if (const auto clicked = choice_buttons(row, open - first, SIZE_MAX)) {
      view.draft.tab =
          first + *clicked == open ? Tab::none : static_cast<Tab>(first + *clicked + 1);
      view.controls.source.open = view.controls.lab.open = false;
    }
  }
}

void toolbar(View& view) {
  constexpr std::array commands{Command::pause,      Command::one_frame, Command::restart,
                                Command::screenshot, Command::record,    Command::help};
  const auto names =
      name_list(view.controls.paused ? "Resume" : "Pause", "Step", "Restart", "Screenshot",
                view.controls.recording && view.controls.live ? "Stop" : "Record", "Keys");
  const FontScope font(view.theme.small);
  if (const auto clicked = action_buttons(names)) view.commands.push_back(commands.at(*clicked));
}

}  // namespace

void draw_panel(View& view) {
  const float controls_top =
      std::round(ImGui::GetWindowHeight() - controls_height * view.theme.scale);
  draw_identity(view, false);
  draw_figures(view);
  draw_graphs(view, controls_top - ImGui::GetCursorPosY());
  ImGui::SetCursorPosY(controls_top);

  divider();
  local_size_controls(view);
  choice_row(view, "build",
             "Debug kernels are unoptimised, and report the first particle with a bad index or a "
             "value that is not finite (D).",
             names_of(Build{}), name_of(view.status.resolved.build));
  effect_row(view, "build",
             view.draft.build == Build::debug ? "Unoptimised, with checks"
                                              : "Press D to compare an unoptimised build");
  divider();
  draw_verdict_row(view);
  draw_state(view);
  divider();
  tab_buttons(view);
  divider();
  toolbar(view);
}

}  // namespace embers
