// The panel, and the pages that open beside it.
#pragma once

#include "demo/ui/view.hpp"

namespace embers {

// All that is always in view.
void draw_panel(View& view);
bool fits_panel(const View& view, const Mark& mark);

// A button for each tab. A tab holds one page or a few.
void tab_buttons(View& view);
// The open page, under the buttons for the others of its tab.
void draw_page(View& view);
// In the order of the buttons. After the last comes none, and then the first.
Tab page_after(Tab page);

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
