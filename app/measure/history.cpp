#include "measure/history.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace embers {
namespace {

constexpr size_t same_gesture_frames = 12;

}  // namespace

std::string Mark::label() const {
  if (change.to.empty()) return change.what;
  return fmt::format("{} {} to {}", change.what, change.from, change.to);
}

bool Mark::incidental() const {
  return change.to.empty() || change.what == "ui" || change.what == "size" ||
         change.what == "scene";
}

const Mark* History::last_experiment(std::string_view what) const {
  const auto found = std::find_if(marks_.rbegin(), marks_.rend(), [&](const Mark& mark) {
    return (!mark.incidental() && (what.empty() || mark.change.what == what)) ||
           mark.change.what == "scene";
  });
  return found == marks_.rend() || found->incidental() ? nullptr : &*found;
}

void History::add(const FrameSample& sample) {
  if (frames_.size() == window_frames) frames_.pop_front();
  frames_.push_back(sample);
  if (sample.between_steps && frames_.size() > 1)
    frames_.back().ms = frames_[frames_.size() - 2].ms;  // no gap in the graph
  if (sample.disturbed || (!marks_.empty() && sample.number < marks_.back().first_frame)) return;
  if (frames_since_mark_ >= warm_up_frames) intervals_ms_.push_back(sample.ms[Timing::frame]);
  if (intervals_ms_.size() > window_frames) intervals_ms_.pop_front();
  if (sample.between_steps) return;
  ++frames_since_mark_;
  if (counted_.size() == window_frames) counted_.pop_front();
  counted_.push_back(sample);
}

void History::mark(uint64_t first_frame, SettingChange change) {
  refresh();
  Medians before = medians();
  if (!marks_.empty() && marks_.back().change.what == change.what &&
      frames_since_mark_ < same_gesture_frames && marks_.back().change.from != change.to) {
    before = marks_.back().before;
    change.from = marks_.back().change.from;
    marks_.pop_back();
  }
  if (marks_.size() == max_marks) marks_.pop_front();
  marks_.push_back({first_frame, std::move(change), before, {}});
  frames_since_mark_ = 0;
  counted_.clear();
  intervals_ms_.clear();
  summary_ = {};
}

void History::refresh() {
  // A very short run gives up at most half of its frames.
  const size_t warm_up = std::min(warm_up_frames, frames_since_mark_ / 2);
  const auto count =
      static_cast<ptrdiff_t>(std::min(frames_since_mark_ - warm_up, counted_.size()));
  const auto stats_of = [&](Timing timing, ptrdiff_t first, ptrdiff_t length) {
    std::vector<double> samples(length);
    const auto begin = counted_.end() - count + first;
    std::transform(begin, begin + length, samples.begin(),
                   [&](const FrameSample& frame) { return frame.ms[timing]; });
    return summarise(std::move(samples));
  };
  for (size_t i = 0; i < summary_.values.size(); ++i)
    summary_.values.at(i) = stats_of(static_cast<Timing>(i), 0, count);
  if (frames_since_mark_ >= 2 * warm_up_frames)
    summary_[Timing::frame] = summarise({intervals_ms_.begin(), intervals_ms_.end()});
  trend_ = {stats_of(main_kernel, 0, count / 3),
            stats_of(main_kernel, count - count / 3, count / 3)};
  if (!marks_.empty()) marks_.back().after = medians();

  if (count > 0) latest_ = summary_;
  if (!marks_.empty() && marks_.back().change.what == "ui")
    return;  // the earlier figures still hold
  const uint64_t first_frame = marks_.empty() ? 0 : marks_.back().first_frame;
  for (size_t i = 0; count == 0 && i < latest_.values.size(); ++i) {
    std::vector<double> samples;
    for (const FrameSample& frame : frames_) {
      if (frame.number >= first_frame) samples.push_back(frame.ms.values.at(i));
    }
    if (!samples.empty()) latest_.values.at(i) = summarise(std::move(samples));
  }
}

}  // namespace embers
