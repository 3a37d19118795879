#include <fmt/format.h>

#include <array>
#include <utility>

#include "demo/ui/setting_rows.hpp"
#include "demo/ui/tabs/tabs.hpp"

namespace embers {
namespace {

// It keeps what is typed, with no Enter needed before Run.
void option_row(std::string_view label, std::string_view help, std::string& value,
                const char* hint) {
  row_label(label, help);
  std::array<char, 1024> buffer{};
  value.copy(buffer.data(), buffer.size() - 1);
  if (ImGui::InputTextWithHint(fmt::format("##{}", label).c_str(), hint, buffer.data(),
                               buffer.size()))
    value = buffer.data();
}

}  // namespace

void labs_tab(View& view) {
  LabControls& controls = view.controls.lab;
  remark(view,
         "Each lab races several ways of doing one job on this device, and checks their results.");
  for (size_t i = 0; i < controls.labs.size(); ++i) {
    const LabInfo& entry = *controls.labs[i];
    if (toggle_button(std::string(entry.name).c_str(), i == controls.chosen,
                      ImGui::GetFontSize() * 5.6F) &&
        std::exchange(controls.chosen, i) != i)
      controls.size.clear();
    ImGui::SameLine();
    const FontScope font(view.theme.small);
    const float top = ImGui::GetCursorPosY();
    wrapped(entry.question, i == controls.chosen ? colours::text : colours::dim);
    ImGui::SetCursorPosY(top + std::round(40 * view.theme.scale));
  }
  divider();
  const LabInfo& lab = *controls.labs.at(controls.chosen);
  if (toggle_button(controls.running ? "Cancel###lab" : "Run###lab", controls.running, -FLT_MIN))
    view.commands.push_back(Command::run_lab);
  option_row("Size", "Leave it empty for the lab's own.", controls.size,
             std::string(lab.size_help).c_str());
  if (lab.takes_picture) {
    option_row("Picture", "The path of a PNG, JPEG or PGM.", controls.picture, "a generated one");
    row_label("Threshold", "How much brighter or darker than the centre the ring must be.");
    ImGui::SliderInt("##threshold", &controls.threshold, 0, 255, "%d",
                     ImGuiSliderFlags_AlwaysClamp);
  }
  if (view.lab.lab != nullptr && !controls.open &&
      ImGui::Button("Show the last results", {-FLT_MIN, 0}))
    controls.open = true;
}

}  // namespace embers
