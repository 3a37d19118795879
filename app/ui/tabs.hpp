// The panel's controls, and the pages that open beside it.
#pragma once

#include "ui/view.hpp"

namespace embers {

// All that is always in view.
void draw_panel(View& view);

void why_tab(View& view);
void sweep_tab(View& view);
void limits_tab(View& view);
void timings_tab(View& view);
void labs_tab(View& view);
void scene_tab(View& view);
void look_tab(View& view);
void kernel_tab(View& view);
void device_tab(View& view);

}  // namespace embers
