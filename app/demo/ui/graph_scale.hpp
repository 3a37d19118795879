// Which frames the graph shows, and on what scale.
#pragma once

#include <vector>

#include "demo/status/history.hpp"

namespace embers {

struct GraphColumn {
  const RecentFrame* frame;  // the slowest in it, so that no spike is averaged away
  double start_ms;
  double end_ms;
};

// The frames between two marks.
struct GraphStretch {
  const Mark* mark;  // that it starts with; null if that is out of view
  double start_ms;
  double end_ms;
  std::string label;  // the setting that it ran with
};

struct GraphScale {
  // `least_top_ms` keeps a pinned baseline in view.
  explicit GraphScale(const History& history, double least_top_ms = 0);

  double start_ms = 0;
  double end_ms = 1;
  double top_ms = 1;
  std::vector<GraphColumn> columns;
  std::vector<GraphStretch> stretches;
};

}  // namespace embers
