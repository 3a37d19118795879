// The verdict: a headline, and a bar for where the frame's work goes.
#pragma once

#include "ui/view.hpp"

namespace embers {

ImU32 colour_of(const FramePart& part);

void draw_time_bar(const View& view, float height);

// For the panel: the headline with its button, the bar, and one row of advice.
void draw_verdict_row(View& view);

// For the overlay, which takes no clicks.
void draw_verdict_summary(const View& view);

}  // namespace embers
