// The parts of the UI that have a file each.
#pragma once

#include <optional>

#include "demo/ui/view.hpp"

namespace embers {

// Pointing at a frame gives its figures, and a click picks it for the timeline.
void draw_graph(const View& view, float height);

// Each kernel's colour, name and median time.
void draw_legend(const View& view);
float legend_height(const View& view);

// One frame from acquire to the end of its drawing, on the host, in OpenCL and in OpenGL.
void draw_timeline(const View& view, const RecentFrame& frame);

// A slider over powers of two.
// Returns the size under the pointer while it is held.
std::optional<size_t> local_size_slider(const View& view, size_t now);

// At a scale of 1. It is fixed, so that no control moves with the words.
constexpr float unit_picture_height = 136;

// The main kernel's work-groups of `size` on one compute unit, or where the driver does not tell
// that, one of them. Under it is what a sweep has measured of that size.
void draw_unit_picture(const View& view, size_t size);

// The figures without the controls, for a screenshot or to leave on.
void draw_overlay(const View& view);
void draw_compact_overlay(const View& view);

// The findings on the scene's slowest kernels, over their source with its costly lines marked.
void draw_source_sheet(View& view);

// The last lab's figures as they come in, its finding, and the source of the variant clicked.
void draw_lab_results(View& view);

// Small windows over the scene. `left` is where the scene begins.
constexpr ImGuiWindowFlags fixed_window =
    ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
    ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoFocusOnAppearing;

void key_help_card(const View& view, float left);
void offer_card(View& view, float left);
void notice_card(const View& view, float left);

// Three things to try. It goes once they have been tried.
void hint_card(const View& view, float left);

// A change, which may be null, a pinned baseline, and warnings.
void news_card(const View& view, float left, const Mark* change, bool with_warnings);
// Of the frame that was clicked in the graph.
void timeline_card(const View& view, float left);

// The live measurements, as the panel and the overlays show them. None comes from an experiment.
void draw_title(const View& view);
// "268 million particles"
std::string count_text(const Status& status);

// The main kernel's time, the frame's work and the frame rate.
void draw_figures(const View& view, bool with_local_size);
// The graph, each kernel's time, and the main one's share.
void draw_frames(const View& view, float height);

// All that was changed, and what that did to the kernel and to the frame.
void draw_change(const View& view, const Mark& mark, bool is_listed_elsewhere = false);
ImU32 colour_of(const Effect& effect);

// One row: what the device is busy with, or else how the scene is doing.
void draw_state(const View& view);
void draw_activity(const View& view);  // of a running experiment
void draw_baseline(const View& view);

// Those that the rest of the panel does not already show.
std::vector<const Warning*> pressing_warnings(const Status& status);

}  // namespace embers
