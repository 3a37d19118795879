#pragma once

#include "program/layer/records.hpp"
#include "program/records/profile.hpp"

namespace embers {

inline double in_ms(layer::Nanoseconds length) { return static_cast<double>(length) / 1e6; }

// Splits the wall time among overlapping periods that arrive in any order. It keeps only the
// latest: what arrives very late counts from where the split has got to.
class Timeline {
 public:
  explicit Timeline(layer::Nanoseconds start) : split_until_(start) {}

  void add(Activity activity, layer::Period period);
  TimeSplit finish(layer::Nanoseconds end);

 private:
  struct Edge {
    layer::Nanoseconds at;
    Activity activity;
    int8_t step;
  };

  void split_oldest(size_t edges, layer::Nanoseconds limit);

  std::vector<Edge> edges_;
  std::array<int, TimeSplit().size()> going_on_{};
  layer::Nanoseconds split_until_;
  TimeSplit split_{};
};

}  // namespace embers
