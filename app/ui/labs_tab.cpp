#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ui/tabs.hpp"
#include "ui/widgets.hpp"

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
  std::vector<std::string_view> names(controls.labs.size());
  std::ranges::transform(controls.labs, names.begin(), &LabInfo::name);
  if (const auto clicked = choice_buttons(names, controls.chosen, controls.chosen)) {
    if (std::exchange(controls.chosen, *clicked) != *clicked) controls.size.clear();
  }
  const LabInfo& lab = *controls.labs.at(controls.chosen);
  if (toggle_button(controls.running ? "Cancel###lab" : "Run###lab", controls.running, -FLT_MIN))
    view.commands.push_back(Command::run_lab);
  wrapped(lab.question);
  option_row("Size", "Leave it empty for the lab's own.", controls.size,
             std::string(lab.size_help).c_str());
  if (lab.takes_picture) {
    option_row("Picture", "The path of a PNG, JPEG or PGM.", controls.picture, "a generated one");
    row_label("Threshold", "How much brighter or darker than the centre the ring must be.");
    ImGui::SliderInt("##threshold", &controls.threshold, 0, 255, "%d",
                     ImGuiSliderFlags_AlwaysClamp);
  }
  if (view.findings.lab.lab != nullptr && !controls.open &&
      ImGui::Button("Show the last results", {-FLT_MIN, 0}))
    controls.open = true;
}

}  // namespace embers
