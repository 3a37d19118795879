#include "demo/status/history.hpp"

#include <utility>

namespace embers {
namespace {

constexpr size_t same_gesture_frames = 12;

// From the start of the first to the end of the second. What has come back is left out.
std::vector<SettingChange> joined(std::vector<SettingChange> first,
                                  const std::vector<SettingChange>& second) {
  for (const SettingChange& change : second) {
    const auto same = std::ranges::find(first, change.what, &SettingChange::what);
    if (same == first.end()) {
      first.push_back(change);
    } else if (same->from == change.to && !change.to.empty()) {
      first.erase(same);
    } else {
      same->to = change.to;
    }
  }
  return first;
}

}  // namespace

const Mark* History::last_experiment() const {
  const auto found = std::find_if(marks_.rbegin(), marks_.rend(), [](const Mark& mark) {
    return !mark.incidental() || mark.has(SettingChange::Kind::scene);
  });
  return found == marks_.rend() || found->incidental() ? nullptr : &*found;
}

void History::add(const FrameSample& sample, std::vector<Span> spans) {
  if (!sample.between_steps) frames_.push_back({sample, std::move(spans), now_ms_});
  if (frames_.size() > window_frames) frames_.pop_front();
  now_ms_ += sample.ms[Timing::frame];
  if (sample.disturbed) return;
  ++undisturbed_since_mark_;
  steps_since_mark_ += sample.between_steps ? 0 : 1;
  undisturbed_.push_back(sample);
  if (undisturbed_.size() > report_frames) undisturbed_.pop_front();
}

// A walk through the local sizes ends where it turns round, or comes back to where the first began.
bool History::walks_on(const SettingChange& last, const SettingChange& next) const {
  const auto grows = [](const SettingChange& change) {
    return std::pair(change.from.size(), change.from) < std::pair(change.to.size(), change.to);
  };
  const auto first = std::ranges::find_if(
      marks_, [&](const Mark& mark) { return mark.find(last.what) != nullptr; });
  const bool is_back = first->find(last.what)->from == last.to;
  return last.kind == SettingChange::Kind::local_size && grows(last) == grows(next) && !is_back;
}

// A drag, a walk through the local sizes, and a change that came before any frame was timed all
// compare with where they began.
bool History::continue_from(const Mark& last, Mark& next) const {
  if (last.breaks_off() || next.breaks_off()) return false;
  const bool is_untimed = summary_[Timing::work].count == 0;
  const bool is_same_control = std::ranges::equal(last.changes, next.changes, {},
                                                  &SettingChange::what, &SettingChange::what);
  const bool goes_on = is_same_control && (steps_since_mark_ < same_gesture_frames ||
                                           walks_on(last.changes.front(), next.changes.front()));
  if (!goes_on && !is_untimed) return false;
  std::vector<SettingChange> all = joined(last.changes, next.changes);
  // A drag may pass over its start and go on.
  if (all.empty() && next.has(SettingChange::Kind::local_size)) {
    all = next.changes;
    for (SettingChange& change : all) change.from = change.to;
  }
  if (all.empty()) return false;
  next.changes = all;
  next.before = last.before;
  next.flaw_before = last.flaw_before;
  return true;
}

void History::mark(Mark next) {
  refresh();
  if (!next.breaks_off()) next.before = summary_;
  next.flaw_before = flaw_;
  if (!marks_.empty() && continue_from(marks_.back(), next) &&
      steps_since_mark_ < same_gesture_frames)
    marks_.pop_back();
  if (next.has(SettingChange::Kind::scene)) frames_.clear();
  if (next.breaks_off()) latest_ = {};
  if (marks_.size() == max_marks) marks_.pop_front();
  marks_.push_back(std::move(next));
  undisturbed_since_mark_ = steps_since_mark_ = 0;
  undisturbed_.clear();
  summary_ = {};
}

void History::note_flaw(std::string flaw) {
  flaw_ = std::move(flaw);
  if (!marks_.empty()) marks_.back().flaw_after = flaw_;
}

void History::refresh(size_t most_frames) {
  const size_t counted = std::min({undisturbed_since_mark_ - warm_up_of(undisturbed_since_mark_),
                                   undisturbed_.size(), most_frames});
  std::vector<const FrameSample*> all;
  std::vector<const FrameSample*> stepping;
  for (size_t i = undisturbed_.size() - counted; i < undisturbed_.size(); ++i) {
    all.push_back(&undisturbed_[i]);
    if (!undisturbed_[i].between_steps) stepping.push_back(&undisturbed_[i]);
  }
  const auto stats_of = [](Timing timing, std::span<const FrameSample* const> frames) {
    std::vector<double> samples(frames.size());
    std::ranges::transform(frames, samples.begin(),
                           [&](const FrameSample* frame) { return frame->ms[timing]; });
    return summarise(std::move(samples));
  };
  const auto summary_of = [&](std::span<const FrameSample* const> frames) {
    Summary summary;
    for (size_t i = 0; i < summary.values.size(); ++i)
      summary.values.at(i) = stats_of(static_cast<Timing>(i), frames);
    return summary;
  };
  summary_ = summary_of(stepping);
  if (all.size() > stepping.size()) summary_[Timing::frame] = stats_of(Timing::frame, all);
  trend_ = {stats_of(main_kernel, std::span(stepping).first(stepping.size() / 3)),
            stats_of(main_kernel, std::span(stepping).last(stepping.size() / 3))};
  if (!marks_.empty()) marks_.back().after = summary_;

  if (!stepping.empty()) {
    latest_ = summary_;
    return;
  }
  if (!marks_.empty() && marks_.back().incidental() && latest_[Timing::work].count > 0)
    return;  // the earlier figures still hold, roughly
  for (const RecentFrame& frame : frames_) {
    if (marks_.empty() || frame.sample.number >= marks_.back().first_frame)
      stepping.push_back(&frame.sample);
  }
  if (!stepping.empty()) latest_ = summary_of(stepping);
}

}  // namespace embers
