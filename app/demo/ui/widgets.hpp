// Small pieces over ImGui. None treats its text as a format string or an ImGui label.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "demo/settings/settings.hpp"
#include "demo/ui/theme.hpp"

namespace embers {

void text(std::string_view words, ImU32 colour = colours::text);
void wrapped(std::string_view words, ImU32 colour = colours::text);
// One row, cut short to `width` or to the room there is. Pointing at it then shows the whole.
void one_row(std::string_view words, ImU32 colour = colours::text, float width = 0);
void right_aligned(std::string_view words, ImU32 colour = colours::text);
ImVec2 text_size(std::string_view words);
void draw_text(ImVec2 at, ImU32 colour, std::string_view words);

// The square of a legend, on a row of text that starts `at`.
void swatch(ImVec2 at, ImU32 colour);

// Beside the present window if there is room for `width`, so that it covers none of its figures.
void begin_tooltip(float width);
// For the item before it.
void tooltip(std::string_view words);

// Starts a row; the control that follows fills the rest of it.
void row_label(std::string_view label, std::string_view help);

bool toggle_button(const char* label, bool on, float width = 0);

// A row of buttons, of which `chosen` is lit, and `in_effect` underlined. Returns the one clicked.
// One that has a reason in `refusals` is disabled.
std::optional<size_t> choice_buttons(std::span<const std::string_view> names, size_t chosen,
                                     size_t in_effect, std::span<const std::string> refusals = {});

// A row of buttons that only act.
inline std::optional<size_t> action_buttons(std::span<const std::string_view> names) {
  return choice_buttons(names, SIZE_MAX, SIZE_MAX);
}

// From "eddy_size" to "Eddy size".
std::string title_case(std::string_view name);

// Shows `value`, and returns what was typed once the user presses Enter.
std::optional<std::string> text_field(const char* id, std::string_view value,
                                      const char* hint = "");

// A line that takes no room. ImGui's own takes some or none, by its version.
void divider();

}  // namespace embers
