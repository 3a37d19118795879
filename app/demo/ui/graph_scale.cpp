#include "demo/ui/graph_scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace embers {
namespace {

constexpr double usual_span_ms = 8000;
constexpr size_t fewest_frames = 20;
constexpr double columns_across = 120;

// A round figure with a round half.
double round_top(double needed_ms) {
  const double decade = std::pow(10, std::floor(std::log10(needed_ms)));
  for (const double step : {1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0}) {
    if (needed_ms <= step * decade) return step * decade;
  }
  return 10 * decade;
}

std::string setting_of(const Mark& mark, std::string SettingChange::*side) {
  const SettingChange& change = mark.changes.back();
  if (change.to.empty()) return side == &SettingChange::to ? change.what : "";
  if (mark.incidental())
    return side == &SettingChange::to
               ? (change.to == "none" ? "no " + change.what : change.what + ": " + change.to)
               : "";
  if (mark.changes.size() > 1)
    return side == &SettingChange::to ? fmt::format("{} changes", mark.changes.size()) : "";
  // A bare number is read as the main kernel's local size.
  const bool speaks_for_itself = change.what == "local size" || change.what == "build";
  return (speaks_for_itself ? "" : change.what + ": ") + change.*side;
}

std::vector<GraphStretch> stretches_of(const History& history, double start_ms) {
  const auto& frames = history.frames();
  std::vector<GraphStretch> stretches{{nullptr, start_ms, history.now_ms()}};
  for (const Mark& mark : history.marks()) {
    const auto first = std::ranges::partition_point(
        frames, [&](const RecentFrame& frame) { return frame.sample.number < mark.first_frame; });
    const double at_ms = first == frames.end() ? history.now_ms() : first->start_ms;
    GraphStretch& last = stretches.back();
    last.end_ms = at_ms;
    if (last.mark == nullptr) last.label = setting_of(mark, &SettingChange::from);
    if (at_ms <= start_ms) stretches.clear();
    // Once it has scrolled away, the next change says more of these frames.
    if (at_ms <= start_ms && (mark.incidental() || mark.changes.size() > 1)) {
      stretches.push_back({nullptr, start_ms, history.now_ms()});
      continue;
    }
    stretches.push_back(
        {&mark, std::max(at_ms, start_ms), history.now_ms(), setting_of(mark, &SettingChange::to)});
  }
  return stretches;
}

}  // namespace

GraphScale::GraphScale(const History& history, double least_top_ms) {
  const auto& frames = history.frames();
  if (frames.empty()) return;
  end_ms = std::max(history.now_ms(), frames.front().start_ms + 0.001);
  const double slow_start_ms =
      frames[frames.size() - std::min(frames.size(), fewest_frames)].start_ms;
  start_ms = std::max(std::min(end_ms - usual_span_ms, slow_start_ms), frames.front().start_ms);
  stretches = stretches_of(history, start_ms);

  // The columns keep their frames as they scroll, and none lies across a mark.
  const double slot_ms = std::exp2(std::round(std::log2((end_ms - start_ms) / columns_across)));
  const auto slot_of = [&](double ms) { return std::floor(ms / slot_ms); };
  const auto work_of = [](const RecentFrame* frame) { return frame->sample.ms[Timing::work]; };
  double needed_ms = std::max(least_top_ms, 0.001);
  for (const GraphStretch& stretch : stretches) {
    const size_t first_column = columns.size();
    std::vector<double> heights;
    for (size_t i = 0; i < frames.size(); ++i) {
      const RecentFrame* frame = &frames[i];
      const double until_ms = i + 1 < frames.size() ? frames[i + 1].start_ms : end_ms;
      if (until_ms <= stretch.start_ms || frame->start_ms >= stretch.end_ms) continue;
      heights.push_back(work_of(frame));
      if (columns.size() == first_column ||
          slot_of(columns.back().start_ms) != slot_of(frame->start_ms))
        columns.push_back({frame, std::max(frame->start_ms, start_ms), until_ms});
      GraphColumn& column = columns.back();
      column.end_ms = until_ms;
      if (work_of(frame) > work_of(column.frame)) column.frame = frame;
    }
    // Each stretch is in view, however few its frames. Only spikes are cut off.
    const Stats stats = summarise(std::move(heights));
    needed_ms = std::max(needed_ms, std::min(stats.p95, 1.5 * stats.median));
  }
  top_ms = round_top(1.15 * needed_ms);
}

}  // namespace embers
