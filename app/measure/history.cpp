#include "measure/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace embers {
namespace {

constexpr size_t same_gesture_frames = 12;

Medians medians_of(const Summary& summary) {
  return {summary[Timing::work].median, summary[Timing::step].median};
}

}  // namespace

std::string Mark::label() const {
  if (change.to.empty()) return change.what;
  return fmt::format("{} {} to {}", change.what, change.from, change.to);
}

bool Mark::incidental() const {
  return change.to.empty() || change.what == "ui" || change.what == "size";
}

const Mark* History::last_experiment() const {
  const auto found =
      std::find_if_not(marks_.rbegin(), marks_.rend(), std::mem_fn(&Mark::incidental));
  return found == marks_.rend() ? nullptr : &*found;
}

void History::add(const FrameSample& sample) {
  if (frames_.size() == window_frames) frames_.pop_front();
  frames_.push_back(sample);
  if (marks_.empty() || sample.number >= marks_.back().first_frame) ++frames_since_mark_;
}

void History::mark(uint64_t first_frame, SettingChange change) {
  refresh();
  Medians before = medians_of(summary_);
  if (!marks_.empty() && marks_.back().change.what == change.what &&
      frames_since_mark_ < same_gesture_frames && marks_.back().change.from != change.to) {
    before = marks_.back().before;
    change.from = marks_.back().change.from;
    marks_.pop_back();
  }
  if (marks_.size() == max_marks) marks_.pop_front();
  marks_.push_back({first_frame, std::move(change), before, {}});
  frames_since_mark_ = 0;
  summary_ = {};
}

void History::refresh() {
  // A very short run gives up at most half of its frames.
  const size_t warm_up = std::min(warm_up_frames, frames_since_mark_ / 2);
  const size_t count = std::min(frames_since_mark_ - warm_up, frames_.size());
  for (const TimingInfo& timing : timing_table) {
    std::vector<double> samples(count);
    std::transform(frames_.end() - static_cast<ptrdiff_t>(count), frames_.end(), samples.begin(),
                   [&](const FrameSample& frame) { return frame.ms[timing.id]; });
    summary_[timing.id] = summarise(std::move(samples));
  }
  if (!marks_.empty()) marks_.back().after = medians_of(summary_);
}

}  // namespace embers
