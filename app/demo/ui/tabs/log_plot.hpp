#pragma once

#include <string_view>
#include <vector>

#include "demo/ui/view.hpp"

namespace embers {

// A plot with two logarithmic axes. It takes its room at the cursor, and draws its background.
class LogPlot {
 public:
  struct Axis {
    double low;
    double high;
  };

  LogPlot(const View& view, float height, Axis across, Axis up);

  // Values off the axes are drawn at the edge.
  ImVec2 at(double across, double up) const;

  // A label that would overprint an earlier one is left out.
  void label_across(double value, std::string_view label, ImU32 colour = colours::dim) const;
  void label_up(double value, std::string_view label) const;

  bool hovered() const { return hovered_; }

 private:
  bool place_label(ImVec2 at, std::string_view label, ImU32 colour) const;

  Axis across_, up_;
  ImVec2 min_, max_;
  mutable std::vector<ImVec4> labels_;
  float unit_;
  bool hovered_;
};

}  // namespace embers
