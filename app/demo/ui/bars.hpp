#pragma once

#include <optional>
#include <span>
#include <string>

#include "demo/ui/view.hpp"
#include "measure/stats.hpp"

namespace embers {

struct Bar {
  std::string label;
  Stats ms;          // no samples draws the note in the bar's place
  std::string note;  // after the time
  ImU32 colour = colours::accent;
  std::string help;
};

// Medians side by side on one scale, each with the middle half of its samples. Returns the row
// that was clicked.
std::optional<size_t> draw_bars(const View& view, std::span<const Bar> bars);

}  // namespace embers
