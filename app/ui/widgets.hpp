// Small pieces over ImGui. None treats its text as a format string or an ImGui label.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/settings.hpp"
#include "ui/theme.hpp"

namespace embers {

void text(std::string_view words, ImU32 colour = colours::text);
void wrapped(std::string_view words, ImU32 colour = colours::text);
void right_aligned(std::string_view words, ImU32 colour = colours::text);
ImVec2 text_size(std::string_view words);
void draw_text(ImVec2 at, ImU32 colour, std::string_view words);

// For the item before it.
void tooltip(std::string_view words);

// Starts a row; the control that follows fills the rest of it.
void row_label(std::string_view label, std::string_view help);

bool toggle_button(const char* label, bool on, float width = 0);

// A row of buttons, of which `chosen` is lit, and `in_effect` underlined. Returns the one clicked.
std::optional<size_t> choice_buttons(std::span<const std::string_view> names, size_t chosen,
                                     size_t in_effect);

template <class Enum>
void choice_row(std::string_view label, std::string_view help, Enum& value, Enum in_effect) {
  row_label(label, help);
  ImGui::PushID(label.data(), label.data() + label.size());
  const auto clicked =
      choice_buttons(names_of(value), static_cast<size_t>(value), static_cast<size_t>(in_effect));
  if (clicked) value = static_cast<Enum>(*clicked);
  ImGui::PopID();
}

// Shows `value`, and returns what was typed once the user presses Enter.
std::optional<std::string> text_field(const char* id, std::string_view value,
                                      const char* hint = "");

}  // namespace embers
