#include <algorithm>
#include <bit>
#include <cmath>

#include "ui/tabs.hpp"
#include "ui/widgets.hpp"

namespace embers {
namespace {

void count_controls(View& view) {
  const uint64_t count = view.status.resolved.particles;
  row_label("Particles",
            "Type a count such as 500k or 16Mi and press Enter. The new particles take up the flow "
            "where it is.");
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

bool slider_row(const Parameter& parameter, double& value) {
  std::string label(parameter.name);
  std::ranges::replace(label, '_', ' ');
  label[0] = static_cast<char>(std::toupper(label[0]));
  row_label(label, parameter.help);
  return ImGui::SliderScalar(("##" + label).c_str(), ImGuiDataType_Double, &value, &parameter.min,
                             &parameter.max, parameter.whole ? "%.0f" : "%.2f",
                             ImGuiSliderFlags_AlwaysClamp);
}

}  // namespace

void scene_tab(View& view) {
  Settings& draft = view.draft;
  count_controls(view);
  choice_row("Renderer",
             "Points: the kernel writes a vertex buffer that GL draws. Splat: the kernel adds each "
             "particle to its pixel, and GL only tone-maps.",
             draft.renderer, view.status.resolved.renderer);
  for (size_t i = 0; i < view.status.parameters.size(); ++i) {
    const Parameter& parameter = view.status.parameters[i];
    double value = view.status.parameter_values[i];
    if (slider_row(parameter, value)) draft.parameters[std::string(parameter.name)] = value;
  }
  slider_row(exposure_range, draft.exposure_stops);
  slider_row(glow_range, draft.glow);
  row_label("Seed", "The same seed gives the same particles.");
  setting_field(view, "seed", std::to_string(draft.seed));

  row_label("Reset", "Back to the scene's own values.");
  const auto reset = choice_buttons(name_list("parameters", "camera"), SIZE_MAX, SIZE_MAX);
  if (reset == 0U) {
    draft.parameters.clear();
    draft.exposure_stops = exposure_range.initial;
    draft.glow = glow_range.initial;
  }
  if (reset == 1U) draft.camera.reset();
}

}  // namespace embers
