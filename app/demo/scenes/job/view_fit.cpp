#include "demo/scenes/job/view_fit.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <utility>

namespace embers {
namespace {

std::array<double, 2> bulk_of(std::span<const glm::vec4> sample, int lane, double tail) {
  std::vector<float> values;
  for (const glm::vec4& one : sample) {
    if (std::isfinite(one[lane])) values.push_back(one[lane]);
  }
  if (values.empty()) return {};
  const auto left_out = static_cast<ptrdiff_t>(tail * static_cast<double>(values.size()));
  const auto ranked = [&](std::vector<float>::iterator place) {
    std::ranges::nth_element(values, place);
    return static_cast<double>(*place);
  };
  return {ranked(values.begin() + left_out), ranked(values.end() - 1 - left_out)};
}

}  // namespace

double ViewFit::Box::size() const {
  return std::max({high.x - low.x, high.y - low.y, high.z - low.z});
}

ViewFit::Box ViewFit::Box::joined(const Box& other) const {
  return {glm::min(low, other.low), glm::max(high, other.high)};
}

void ViewFit::Follower::add(const Box& box, bool is_early) {
  constexpr int patience = 10;
  if (is_early || wanted.size() == 0) shown = wanted = box;
  const Box both = wanted.joined(box);
  if (glm::length(both.low - wanted.low) + glm::length(both.high - wanted.high) >
      0.03 * wanted.size())
    wanted = both;
  smaller = times_smaller == 0 ? box : smaller.joined(box);
  times_smaller =
      smaller.size() < 0.65 * wanted.size() && smaller.size() > 0 ? times_smaller + 1 : 0;
  if (times_smaller == patience) wanted = smaller;
}

void ViewFit::add(std::span<const glm::vec4> sample, double tail, uint64_t step) {
  constexpr double steps_ahead = 16;
  const bool is_early = step <= early_steps;
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = bulk_of(sample, axis, tail);
    box.low[axis] = low;
    box.high[axis] = high;
  }
  // What drifts would leave the picture before the view had glided after it.
  const Box before = std::exchange(latest_, box);
  const double steps = static_cast<double>(step) - static_cast<double>(std::exchange(step_, step));
  const glm::dvec3 by_low = box.low - before.low, by_high = box.high - before.high;
  // As far as both of its sides have moved: what only grows does not drift.
  const glm::dvec3 moved =
      glm::clamp(glm::dvec3(0), glm::min(by_low, by_high), glm::max(by_low, by_high));
  drift_ = glm::dot(drift_, moved) > 0 ? drift_ + moved : moved;
  if (!is_early && glm::length(drift_) > 0.75 * box.size()) {  // more than a sway
    const glm::dvec3 ahead = moved * (steps_ahead / std::max(steps, 1.0));
    const glm::dvec3 way = glm::clamp(ahead, -box.size(), box.size());
    box = box.joined({box.low + way, box.high + way});
  }
  points_.add(box, is_early);
  const auto [low, high] = bulk_of(sample, 3, tail);
  tints_.add({{low, 0, 0}, {high, 0, 0}}, is_early);
}

void ViewFit::ease() {
  for (Follower* one : {&points_, &tints_})
    one->shown = {glm::mix(one->shown.low, one->wanted.low, 0.15),
                  glm::mix(one->shown.high, one->wanted.high, 0.15)};
}

bool ViewFit::is_flat() const {
  const Box& box = points_.wanted;
  return box.high.z - box.low.z <= 1e-3 * box.size();
}

CameraPose ViewFit::pose() const {
  const Box& box = points_.shown;
  const glm::dvec3 half = (box.high - box.low) / 2.0;
  const glm::dvec3 centre =
      glm::clamp(box.low + half, -CameraPose::widest_scale, CameraPose::widest_scale);
  const double distance = box.size() == 0 ? std::max(glm::length(centre), 10.0)
                          : is_flat()     ? 1.5 * box.size()
                                          : 1.3 * box.size() + 1.1 * glm::length(half);
  return {is_flat() ? 0.0 : 20.0,
          is_flat() ? 0.0 : 15.0,
          std::clamp(distance, 1 / CameraPose::widest_scale, CameraPose::widest_scale),
          {centre.x, centre.y, centre.z}};
}

std::array<double, 2> ViewFit::tints() const {
  const Box& box = tints_.shown;
  const double spare = box.size() > 0 ? 0 : std::max(std::abs(box.low.x), 1.0);
  return {box.low.x - (box.low.x == 0 ? 0 : spare), box.high.x + spare};
}

}  // namespace embers
