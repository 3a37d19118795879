#include <fmt/format.h>

#include <cmath>

#include "base/files/kernel_file.hpp"
#include "base/text.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/setting_rows.hpp"
#include "demo/ui/tabs/tabs.hpp"

namespace embers {
namespace {

// From the bottom. They are fixed, so that no control moves with the scene or the news.
constexpr float controls_height = 372;
constexpr float buttons_height = 65;

void scene_picker(View& view) {
  const Status& status = view.status;
  const std::string shown =
      status.kernel_file ? one_line(status.kernel_file->name(), 16) : view.draft.scene;
  ImGui::SetNextItemWidth(std::round(ImGui::GetContentRegionAvail().x * 0.42F));
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  if (ImGui::BeginCombo("##scene", nullptr)) {
    for (int place = 0; place < std::ssize(view.controls.scenes); ++place) {
      const SceneChoice& scene = view.controls.scenes[place];
      if (ImGui::Selectable(fmt::format("{}  {}: {}", place + 1, scene.name, scene.about).c_str(),
                            scene.name == view.draft.scene))
        view.commands.push_back(scene_command(place));
    }
    ImGui::EndCombo();
  }
  draw_text({corner.x + padding.x, corner.y + padding.y}, colours::text, shown);  // as plain text
  ImGui::SameLine();
  one_row(count_text(status), colours::dim);
}

void local_size_controls(View& view) {
  std::optional<size_t>& wanted = view.draft.local_size;
  const size_t size = wanted.value_or(view.status.resolved.local_size);
  row_label("Local size",
            "The work-items in each work-group of the main kernel ([ and ]). Type any size and "
            "press Enter. 'driver' passes no size, and 'auto' takes the winner of a sweep.");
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
  if (const auto held = local_size_slider(view, size))
    wanted = view.graphed.kernels.front().nearest_size(*held);
  draw_unit_picture(view, view.graphed.main_kernel() == Timing::main_kernel
                              ? size
                              : view.graphed.kernels.front().local_size);
}

// One that names many changes goes over the scene, where it has room.
void last_comparison(const View& view) {
  const FontScope font(view.theme.small);
  const Mark* mark = view.history.last_experiment();
  if (mark == nullptr) {
    wrapped("Change the local size or the build, and the times before and after will stand here.",
            colours::dim);
  } else {
    draw_change(view, *mark, !fits_panel(view, *mark));
  }
}

void toolbar(View& view) {
  constexpr std::array commands{Command::pause, Command::screenshot, Command::help};
  const auto names = name_list(view.controls.paused ? "Resume" : "Pause", "Screenshot", "Keys");
  const FontScope font(view.theme.small);
  if (const auto clicked = action_buttons(names)) view.commands.push_back(commands.at(*clicked));
}

}  // namespace

bool fits_panel(const View& view, const Mark& mark) {
  const FontScope font(view.theme.small);
  return text_size("Change: " + mark.label()).x < 345 * view.theme.scale;
}

void draw_panel(View& view) {
  const auto from_bottom = [&](float height) {
    return std::round(ImGui::GetWindowHeight() - height * view.theme.scale);
  };
  draw_title(view);
  scene_picker(view);
  draw_figures(view, false);
  draw_frames(view, from_bottom(controls_height) - ImGui::GetCursorPosY());
  ImGui::SetCursorPosY(from_bottom(controls_height));
  divider();
  local_size_controls(view);
  choice_row(
      view, "build",
      view.status.is_job
          ? "Debug kernels are unoptimised (D)."
          : "Debug kernels are unoptimised, and report the first particle with a bad index or a "
            "value that is not finite (D).",
      names_of(Build{}), name_of(view.status.resolved.build));
  divider();
  last_comparison(view);
  ImGui::SetCursorPosY(from_bottom(buttons_height + 20));
  draw_state(view);
  ImGui::SetCursorPosY(from_bottom(buttons_height));
  divider();
  tab_buttons(view);
  toolbar(view);
}

}  // namespace embers
