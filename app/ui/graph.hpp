#pragma once

#include <span>
#include <string_view>

#include "ui/view.hpp"

namespace embers {

struct Graph {
  std::string_view title;
  Timing total;
  std::span<const TimingInfo> layers;  // bottom first
  double Medians::*median;             // drawn on each side of a mark
  bool labels_marks;
  float height;
};

// The height of a graph's title and legend.
float room_around_graph(const View& view, size_t layers);

// Recent frames as stacked columns on their own scale, with axes, marks and a legend of medians.
void draw_graph(const View& view, const Graph& graph);

}  // namespace embers
