#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "demo/settings/palette.hpp"
#include "demo/settings/settings_fields.hpp"
#include "demo/ui/setting_rows.hpp"
#include "demo/ui/tabs/tabs.hpp"

namespace embers {
namespace {

// As the picture's tone mapping shows it.
ImU32 shown_colour(const std::array<float, 3>& light) {
  const auto shown = [](float channel) { return std::sqrt(channel / (1 + channel)); };
  return ImGui::ColorConvertFloat4ToU32({shown(light[0]), shown(light[1]), shown(light[2]), 1});
}

void palette_button(View& view, std::string_view name, float width) {
  if (toggle_button(std::string(name).c_str(), view.draft.palette == name, width))
    view.draft.palette = name;
  const Palette palette = parse_palette(name);
  const ImVec2 corner = ImGui::GetItemRectMax();
  const float stretch = width / static_cast<float>(palette.size() - 1);
  for (size_t i = 0; i + 1 < palette.size(); ++i) {
    const float left = corner.x - width + stretch * static_cast<float>(i);
    const ImU32 from = shown_colour(palette[i]);
    const ImU32 to = shown_colour(palette[i + 1]);
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(
        {left, corner.y}, {left + stretch, corner.y + 6 * view.theme.scale}, from, to, to, from);
  }
}

void palette_controls(View& view) {
  constexpr size_t columns = 4;
  row_label("Palette",
            "A name, 'auto' for the preset's own, or 2 to 6 colours from cold to hot, such as #204 "
            "#f80 #ffe.");
  setting_field(view, "palette", view.draft.palette.empty() ? "auto" : view.draft.palette);
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float width = std::floor((ImGui::GetContentRegionAvail().x + gap) / columns - gap);
  const std::vector<std::string_view> names = palette_names();
  for (size_t i = 0; i < names.size(); ++i) {
    if (i % columns > 0) ImGui::SameLine();
    palette_button(view, names[i], width);
    if (i % columns == columns - 1) ImGui::Dummy({0, 4 * view.theme.scale});
  }
}

void effect_rows(View& view) {
  Settings& draft = view.draft;
  const Effects& now = view.status.effects;
  const auto row = [](const Parameter& range, std::optional<double>& chosen, double otherwise) {
    if (double value = chosen.value_or(otherwise); slider_row(range, value)) chosen = value;
  };
  row(trails_range, draft.trails, now.trail_seconds);
  row(point_size_range, draft.point_size, now.point_size);
  row(shadow_range, draft.shadow, now.shadow);
  if (now.shadow > 0) remark(view, "Drag with Ctrl held to move the sun.");
  row(aperture_range, draft.aperture, now.aperture);
  if (now.aperture > 0) remark(view, "Click on what should be sharp.");
}

}  // namespace

void look_tab(View& view) {
  Settings& draft = view.draft;
  palette_controls(view);
  slider_row(exposure_range, draft.exposure_stops);
  if (!view.status.draws_solids && !view.status.draws_picture) {
    slider_row(glow_range, draft.glow);
    if (!view.status.is_job) slider_row(streaks_range, draft.streaks);
    effect_rows(view);
    if (!view.status.is_job)
      choice_row(view, "denoise",
                 "Takes the grain out of sparse pixels, where the renderer is splat and there are "
                 "no trails or wide points.",
                 name_list("off", "on"));
  } else {
    remark(view, fmt::format("This draws {}, which have no glow, streaks, trails or shadows.",
                             view.status.draws_solids ? "solids" : "pixels"));
  }
  slider_row(speed_range, draft.speed, ImGuiSliderFlags_Logarithmic);
  choice_row(view, "drift", "Lets the camera sway while the window is left alone.",
             name_list("off", "on"));
  choice_row(view, "refine", "Smooths the picture while it is paused.", name_list("off", "on"));
  row_label("Reset", "Back to the scene's own look, or its own view.");
  const auto reset = action_buttons(name_list("look and speed", "camera"));
  if (reset == 0U) draft.take({}, of_look);
  if (reset == 1U) draft.camera.reset();

  divider();
  row_label("UI scale",
            "A number from 0.5 to 4, or 'auto'. It is held to what the window has room for.");
  setting_field(view, "ui_scale", draft.ui_scale ? fmt::format("{}", *draft.ui_scale) : "auto");
  const float scale = view.theme.scale * ImGui::GetIO().DisplayFramebufferScale.x;
  if (draft.ui_scale && *draft.ui_scale > scale + 0.06)
    remark(view, fmt::format("Held to {:.2g}: a larger scale needs a larger window.", scale));
  choice_row(view, "ui", "What is drawn over the scene. H brings the panel back.",
             names_of(UiMode{}));
  row_label("Screenshot",
            "'auto' is the window as it is. A size such as 3840x2160 is the scene alone, refined.");
  const Field& screenshot = find_field("screenshot_size");
  setting_field(view, "screenshot_size", screenshot.save(draft).get<std::string>());
  row_label("Record as", "The kind of file that V and Record save.");
  size_t& kind = view.controls.video_kind;
  kind = choice_buttons(video_kinds, kind, kind).value_or(kind);
  row_label("", "");
  const bool is_recording = view.controls.recording && view.controls.live;
  if (toggle_button(is_recording ? "Stop (V)###record" : "Record (V)###record", is_recording,
                    -FLT_MIN))
    view.commands.push_back(Command::record);
  divider();
  if (ImGui::Button("Reset all settings", {-FLT_MIN, 0})) view.commands.push_back(Command::reset);
  remark(view, "The window remembers its settings from one run to the next.");
}

}  // namespace embers
