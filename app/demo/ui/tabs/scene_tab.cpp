#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "demo/ui/setting_rows.hpp"
#include "demo/ui/tabs/tabs.hpp"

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

void preset_buttons(View& view, const std::vector<Choice>& presets) {
  if (presets.empty() || view.draft.kernel) return;
  std::vector<std::string_view> names(presets.size());
  std::ranges::transform(presets, names.begin(), &Choice::name);
  const size_t now =
      static_cast<size_t>(std::ranges::find(names, view.draft.preset) - names.begin()) %
      names.size();
  row_label("Preset", "Each sets the parameters, the palette and the camera (N).");
  ImGui::PushID("presets");
  if (const auto clicked = choice_buttons(names, now, now)) view.draft.take_preset(names[*clicked]);
  ImGui::PopID();
  remark(view, fmt::format("{}.", presets[now].about));
}

void wells_row(View& view) {
  row_label("Wells", "Up to four. With Shift, a well repels. A double click on one removes it.");
  if (view.draft.wells.empty()) {
    one_row("Double-click the scene to place one", colours::dim);
  } else if (ImGui::Button(fmt::format("Remove {}###wells", view.draft.wells.size()).c_str(),
                           {-FLT_MIN, 0})) {
    view.draft.wells.clear();
  }
}

void parameter_row(View& view, const Parameter& parameter, double value) {
  const std::string name = canonical_name(parameter.name);
  if (parameter.choices.empty()) {
    if (view.draft.parameters.contains(name)) value = view.draft.parameters[name];
    if (parameter.cost != Parameter::Cost::restart) {
      if (slider_row(parameter, value)) view.draft.parameters[name] = value;
      return;
    }
    // A restart waits until the slider is let go.
    std::optional<std::pair<std::string, double>>& held = view.controls.held_slider;
    if (held && held->first == name) value = held->second;
    const bool is_wide = !parameter.whole && parameter.max >= 10;
    if (slider_row(parameter, value, is_wide ? ImGuiSliderFlags_Logarithmic : 0))
      held.emplace(name, value);
    if (held && held->first == name && !ImGui::IsItemActive()) {
      view.draft.parameters[name] = value;
      held.reset();
    }
    return;
  }
  row_label(title_case(name), parameter.help);
  const auto now = static_cast<size_t>(value);
  if (const auto clicked = choice_buttons(parameter.choices, now, now))
    view.draft.choices[name] = parameter.choices[*clicked];
}

}  // namespace

void scene_tab(View& view) {
  const Status& status = view.status;
  if (view.draft.scene != status.scene) return remark(view, "The scene is on its way…");
  for (const SceneChoice& scene : view.controls.scenes) {
    if (scene.name == status.scene) preset_buttons(view, scene.presets);
  }
  if (!status.is_job) count_controls(view);
  if (status.is_job)
    remark(view,
           "The count follows from your job's arguments. A comment such as // @slider speed 1 0 4 "
           "gives that argument a slider here.");
  divider();
  for (size_t i = 0; i < status.parameters.size(); ++i) {
    if (!status.parameters[i].unused)
      parameter_row(view, status.parameters[i], status.parameter_values[i]);
  }
  if (status.has_wells) wells_row(view);
  if (!status.is_job) {
    row_label("Seed", "The same seed gives the same particles.");
    setting_field(view, "seed", std::to_string(view.draft.seed));
  }
  const auto clicked = action_buttons(name_list("One step", "Restart", "Reset the parameters"));
  if (clicked == 0U) view.commands.push_back(Command::one_frame);
  if (clicked == 1U) view.commands.push_back(Command::restart);
  if (clicked == 2U) {
    view.draft.parameters.clear();
    view.draft.choices.clear();
  }
}

}  // namespace embers
