// The measurements, as both the panel and the overlay show them.
#pragma once

#include "ui/view.hpp"

namespace embers {

// Device, driver and settings. Where there are no controls to show them, `all` the settings.
void draw_identity(const View& view, bool all);
void draw_figures(const View& view);
void draw_graphs(const View& view, float height);  // of both, with their titles and legends

// What a change did to the main kernel. The words are empty until both sides have been timed.
struct Effect {
  std::string change;
  ImU32 colour = colours::text;
};
Effect effect_of(const Mark& mark);
void draw_change(const View& view, const Mark& mark);

// One row: what the device is busy with, or else how the scene is doing.
void draw_state(const View& view);
void draw_activity(const View& view);  // of a running experiment
void draw_baseline(const View& view);

// Those that the rest of the panel does not already show.
std::vector<const Warning*> pressing_warnings(const Status& status);

}  // namespace embers
