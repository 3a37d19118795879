// Controls that edit one setting of the draft.
#pragma once

#include "demo/ui/view.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {

// Edits the draft as the setting's flag would. A refusal becomes a notice.
void set_from_text(View& view, std::string_view key, std::string_view value);

// A text field for one setting, which takes whatever its flag takes.
void setting_field(View& view, const char* key, std::string_view shown, const char* hint = "");

// Why the running scene takes no other value for `key`; null if it does.
const Refusal* refusal_of(const View& view, std::string_view key);

// A button for each of a setting's values. One that the scene refuses is disabled, with the reason.
void choice_row(View& view, std::string_view key, std::string_view help,
                std::span<const std::string_view> names, std::string_view in_effect = "");

bool slider_row(const Parameter& parameter, double& value, ImGuiSliderFlags flags = 0);

// Small and dim, under a control.
void remark(const View& view, std::string_view words, ImU32 colour = colours::dim);

}  // namespace embers
