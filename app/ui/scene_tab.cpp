#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "ui/tabs.hpp"
#include "ui/widgets.hpp"

namespace embers {
namespace {

void count_controls(View& view) {
  const uint64_t count = view.status.resolved.particles;
  row_label("Particles", "Type a count such as 500k or 16Mi and press Enter.");
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float quarter = (ImGui::GetContentRegionAvail().x - 2 * gap) / 4;
  ImGui::SetNextItemWidth(2 * quarter);
  setting_field(view, "particles", format_count(count));
  ImGui::SameLine();
  if (ImGui::Button("half", {quarter, 0})) view.draft.particles = std::max<uint64_t>(count / 2, 1);
  ImGui::SameLine();
  if (ImGui::Button("double", {quarter, 0})) view.draft.particles = count * 2;

  row_label("", "");
  if (toggle_button(
          view.controls.searching ? "Stop searching###search" : "Find the most at 60 fps###search",
          view.controls.searching, -FLT_MIN)) {
    view.commands.push_back(Command::search_count);
  }
  tooltip(
      "Measures one count after another, and stays at the largest whose frame work fits in 16.7 "
      "ms.");
  if (!view.controls.search_result.empty()) {
    const FontScope font(view.theme.small);
    wrapped(view.controls.search_result, colours::good);
  }
}

void scene_buttons(View& view) {
  std::vector<std::string_view> names;
  std::string help;
  for (const SceneChoice& scene : view.controls.scenes) {
    names.push_back(scene.name);
    help += fmt::format("{}{}: {}.", help.empty() ? "" : "\n", names.size(), scene.about);
  }
  row_label("Scene", help);
  const auto now = static_cast<size_t>(std::ranges::find(names, view.draft.scene) - names.begin());
  if (const auto clicked = choice_buttons(names, now, now)) view.draft.scene = names[*clicked];
}

std::string title_of(const Parameter& parameter) {
  std::string label(parameter.name);
  std::ranges::replace(label, '_', ' ');
  label[0] = static_cast<char>(std::toupper(label[0]));
  return label;
}

void wells_row(View& view) {
  row_label("Wells", "Up to four. With Shift, a well repels. A double click on one removes it.");
  if (view.draft.wells.empty()) {
    text("Double-click the scene to place one", colours::dim);
  } else if (ImGui::Button(fmt::format("Remove {}###wells", view.draft.wells.size()).c_str(),
                           {-FLT_MIN, 0})) {
    view.draft.wells.clear();
  }
}

bool slider_row(const Parameter& parameter, double& value) {
  const std::string label = title_of(parameter);
  const bool fine = parameter.max <= 0.5;
  row_label(label, parameter.help);
  return ImGui::SliderScalar(("##" + label).c_str(), ImGuiDataType_Double, &value, &parameter.min,
                             &parameter.max, parameter.whole ? "%.0f" : (fine ? "%.3f" : "%.2f"),
                             ImGuiSliderFlags_AlwaysClamp);
}

}  // namespace

void scene_tab(View& view) {
  Settings& draft = view.draft;
  scene_buttons(view);
  count_controls(view);
  choice_row("Renderer",
             "Points: the kernel writes a vertex buffer that GL draws. Splat: the kernel adds each "
             "particle to its pixel, and GL only tone-maps.",
             draft.renderer, view.status.resolved.renderer);
  for (size_t i = 0; i < view.status.parameters.size(); ++i) {
    const Parameter& parameter = view.status.parameters[i];
    double value = view.status.parameter_values[i];
    const std::string name(parameter.name);
    if (parameter.choices.empty()) {
      if (slider_row(parameter, value)) draft.parameters[name] = value;
      continue;
    }
    row_label(title_of(parameter), parameter.help);
    const auto now = static_cast<size_t>(value);
    if (const auto clicked = choice_buttons(parameter.choices, now, now))
      draft.choices[name] = parameter.choices[*clicked];
  }
  if (view.status.has_wells) wells_row(view);
  slider_row(exposure_range, draft.exposure_stops);
  slider_row(glow_range, draft.glow);
  row_label("Seed", "The same seed gives the same particles.");
  setting_field(view, "seed", std::to_string(draft.seed));

  row_label("Reset", "Back to the scene's own values.");
  const auto reset = choice_buttons(name_list("parameters", "camera"), SIZE_MAX, SIZE_MAX);
  if (reset == 0U) {
    draft.parameters.clear();
    draft.choices.clear();
    draft.exposure_stops = exposure_range.initial;
    draft.glow = glow_range.initial;
  }
  if (reset == 1U) draft.camera.reset();
}

}  // namespace embers
