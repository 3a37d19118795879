// Small windows over the scene. `left` is where the scene begins.
#pragma once

#include "ui/view.hpp"

namespace embers {

constexpr ImGuiWindowFlags fixed_window =
    ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
    ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoFocusOnAppearing;

void key_help_card(const View& view, float left);
void notice_card(const View& view, float left);

// Three things to try. It goes once they have been tried.
void hint_card(const View& view, float left);

// Warnings, a pinned baseline, and a change that no control in the panel made.
void news_card(const View& view, float left, bool with_change);

// The effect of the last change, beside the tab's control that made it.
void effect_card(const View& view, float left, float y);

}  // namespace embers
