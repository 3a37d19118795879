#include "program/records/timeline.hpp"

#include <algorithm>

namespace embers {

void Timeline::add(Activity activity, layer::Period period) {
  constexpr size_t most_edges = 524288;
  if (period.length() <= 0) return;
  edges_.push_back({period.begin, activity, 1});
  edges_.push_back({period.end, activity, -1});
  if (edges_.size() >= most_edges) split_oldest(most_edges / 2, INT64_MAX);
}

TimeSplit Timeline::finish(layer::Nanoseconds end) {
  edges_.push_back({end, Activity::host, 0});
  split_oldest(edges_.size(), end);
  return split_;
}

void Timeline::split_oldest(size_t edges, layer::Nanoseconds limit) {
  std::ranges::stable_sort(edges_, {}, &Edge::at);  // quick on a list that is nearly in order
  for (const Edge& edge : std::span(edges_).first(edges)) {
    size_t first = 0;
    while (first + 1 < going_on_.size() && going_on_.at(first) <= 0) ++first;
    const layer::Nanoseconds until = std::max(std::min(edge.at, limit), split_until_);
    split_.at(first) += in_ms(until - std::exchange(split_until_, until));
    going_on_.at(static_cast<size_t>(edge.activity)) += edge.step;
  }
  edges_.erase(edges_.begin(), edges_.begin() + static_cast<ptrdiff_t>(edges));
}

}  // namespace embers
