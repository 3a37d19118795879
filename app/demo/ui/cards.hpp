// Small windows over the scene. `left` is where the scene begins.
#pragma once

#include "demo/ui/view.hpp"

namespace embers {

constexpr ImGuiWindowFlags fixed_window =
    ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
    ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoFocusOnAppearing;

void key_help_card(const View& view, float left);
void notice_card(const View& view, float left);

// Three things to try. It goes once they have been tried.
void hint_card(const View& view, float left);

// A change, which may be null, a pinned baseline, and warnings.
void news_card(const View& view, float left, const Mark* change, bool with_warnings);
// Of the frame that was clicked in the graph.
void timeline_card(const View& view, float left);

}  // namespace embers
