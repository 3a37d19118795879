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

const Mark* History::last_experiment() const {
  const auto found = std::find_if(marks_.rbegin(), marks_.rend(), [](const Mark& mark) {
    return !mark.incidental() || mark.change.what == "scene";
  });
  return found == marks_.rend() || found->incidental() ? nullptr : &*found;
}

void History::add(const FrameSample& sample) {
  if (frames_.size() == window_frames) frames_.pop_front();
  frames_.push_back(sample);
  if (sample.disturbed || (!marks_.empty() && sample.number < marks_.back().first_frame)) return;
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
  trend_ = {stats_of(main_kernel, 0, count / 3),
            stats_of(main_kernel, count - count / 3, count / 3)};
  if (!marks_.empty()) marks_.back().after = medians();
}

}  // namespace embers
