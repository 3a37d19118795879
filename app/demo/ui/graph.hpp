// The frames of the last seconds: each kernel's time, and above those the rest of the frame's work.
#pragma once

#include "demo/ui/view.hpp"

namespace embers {

// Pointing at a frame gives its figures, and a click picks it for the timeline.
void draw_graph(const View& view, float height);

// Each kernel's colour, name and median time.
void draw_legend(const View& view);
float legend_height(const View& view);

}  // namespace embers
