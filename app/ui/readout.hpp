// The measurements, as both the panel and the overlay show them.
#pragma once

#include "ui/view.hpp"

namespace embers {

void draw_identity(const View& view);  // device, driver and settings
void draw_figures(const View& view);
// `steady` takes the same room whichever kernels run, so that controls below do not move.
void draw_graphs(const View& view, float height_each, bool steady);
void draw_change(const View& view, const Mark& mark);
void draw_verdict(const View& view);
void draw_activity(const View& view);  // of a running experiment
void draw_baseline(const View& view);
void draw_readings(const View& view);
void draw_warnings(const View& view);

}  // namespace embers
