// The pages of the panel.
#pragma once

#include "ui/view.hpp"

namespace embers {

void kernel_tab(View& view);
void sweep_tab(View& view);
void why_tab(View& view);
void labs_tab(View& view);
void scene_tab(View& view);
void device_tab(View& view);
void timings_tab(View& view);

// Edits the draft as the setting's flag would. A refusal becomes a notice.
void set_from_text(View& view, std::string_view key, std::string_view value);

// A text field for one setting, which takes whatever its flag takes.
void setting_field(View& view, const char* key, std::string_view shown, const char* hint = "");

}  // namespace embers
