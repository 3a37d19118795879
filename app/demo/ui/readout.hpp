// The live measurements, as the panel and the overlays show them. None comes from an experiment.
#pragma once

#include "demo/ui/view.hpp"

namespace embers {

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
