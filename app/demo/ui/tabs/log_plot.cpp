#include "demo/ui/tabs/log_plot.hpp"

#include <algorithm>
#include <cmath>

#include "demo/ui/widgets.hpp"

namespace embers {

LogPlot::LogPlot(const View& view, float height, Axis across, Axis up)
    : across_(across), up_(up), unit_(view.theme.scale) {
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::Dummy({width, height});
  hovered_ = ImGui::IsItemHovered();
  min_ = {std::round(origin.x + text_size("0.800 ms").x + 5 * unit_), origin.y};
  max_ = {origin.x + width, std::round(origin.y + height - ImGui::GetTextLineHeight())};
  ImGui::GetWindowDrawList()->AddRectFilled(min_, max_, colours::well);
}

ImVec2 LogPlot::at(double across, double up) const {
  const auto share = [](double value, Axis axis) {
    return static_cast<float>(std::log(std::clamp(value, axis.low, axis.high) / axis.low) /
                              std::log(axis.high / axis.low));
  };
  return {min_.x + (max_.x - min_.x) * share(across, across_),
          max_.y - (max_.y - min_.y) * share(up, up_)};
}

bool LogPlot::place_label(ImVec2 at, std::string_view label, ImU32 colour) const {
  const ImVec2 size = text_size(label);
  const ImVec4 box(at.x, at.y, at.x + size.x + 4 * unit_, at.y + size.y - 2 * unit_);
  const auto overlaps = [&](const ImVec4& other) {
    return box.x < other.z && other.x < box.z && box.y < other.w && other.y < box.w;
  };
  if (std::ranges::any_of(labels_, overlaps)) return false;
  labels_.push_back(box);
  draw_text(at, colour, label);
  return true;
}

void LogPlot::label_across(double value, std::string_view label, ImU32 colour) const {
  const float width = text_size(label).x;
  place_label({std::min(at(value, up_.low).x - width / 2, max_.x - width), max_.y + 1}, label,
              colour);
}

void LogPlot::label_up(double value, std::string_view label) const {
  const float y = std::round(at(across_.low, value).y);
  const ImVec2 size = text_size(label);
  const ImVec2 corner(min_.x - size.x - 5 * unit_,
                      std::clamp(y - size.y / 2, min_.y, std::max(max_.y - size.y, min_.y)));
  if (place_label(corner, label, colours::dim))
    ImGui::GetWindowDrawList()->AddRectFilled({min_.x, y}, {max_.x, y + 1}, colours::grid);
}

}  // namespace embers
