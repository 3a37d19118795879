#include "demo/ui/setting_rows.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace embers {

void set_from_text(View& view, std::string_view key, std::string_view value) {
  try {
    find_field(key).parse(view.draft, value);
  } catch (const InputError& error) {
    view.controls.notice = fmt::format("Not changed: {}", error.what());
    view.controls.notice_is_error = true;
  }
}

void setting_field(View& view, const char* key, std::string_view shown, const char* hint) {
  if (const auto typed = text_field(fmt::format("##{}", key).c_str(), shown, hint))
    set_from_text(view, key, *typed);
}

const Refusal* refusal_of(const View& view, std::string_view key) {
  const auto found = std::ranges::find(view.status.refusals, key, &Refusal::key);
  return found == view.status.refusals.end() ? nullptr : &*found;
}

void choice_row(View& view, std::string_view key, std::string_view help,
                std::span<const std::string_view> names, std::string_view in_effect) {
  const auto place_of = [&](std::string_view name) {
    return static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  };
  const Refusal* refusal = refusal_of(view, key);
  std::vector<std::string> refusals(names.size());
  if (refusal != nullptr) refusals.at(place_of(refusal->value)) = refusal->reason;
  row_label(key == "ui" ? "Show" : title_case(key), help);
  ImGui::PushID(key.data(), key.data() + key.size());
  const size_t chosen = place_of(find_field(key).save(view.draft).get<std::string>());
  if (const auto clicked = choice_buttons(names, chosen, place_of(in_effect), refusals))
    set_from_text(view, key, names[*clicked]);
  ImGui::PopID();
  if (refusal != nullptr) remark(view, refusal->reason);
}

bool slider_row(const Parameter& parameter, double& value, ImGuiSliderFlags flags) {
  const bool fine = parameter.max - parameter.min <= 0.5;
  row_label(title_case(parameter.name), parameter.help);
  return ImGui::SliderScalar(fmt::format("##{}", parameter.name).c_str(), ImGuiDataType_Double,
                             &value, &parameter.min, &parameter.max,
                             parameter.whole ? "%.0f" : (fine ? "%.3f" : "%.2f"),
                             ImGuiSliderFlags_AlwaysClamp | flags);
}

void remark(const View& view, std::string_view words, ImU32 colour) {
  const FontScope font(view.theme.small);
  wrapped(words, colour);
}

}  // namespace embers
