#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "demo/status/frame_clock.hpp"
#include "demo/status/mark.hpp"

namespace embers {

// The main kernel in the first and the last third of the frames that count.
struct Trend {
  Stats early;
  Stats late;
};

// For the graph.
struct RecentFrame {
  FrameSample sample;
  std::vector<Span> spans;
  double start_ms = 0;  // by the sum of all frames before it
};

// The recent frames and the changes between them, in bounded memory.
class History {
 public:
  static constexpr size_t window_frames = 1000;  // of the live figures
  static constexpr size_t report_frames = 10'000;
  static constexpr size_t warm_up_frames = 5;
  static constexpr size_t max_marks = 32;

  // Of so many undisturbed frames since a change. A very short run gives up at most half.
  static size_t warm_up_of(size_t frames) { return std::min(warm_up_frames, frames / 2); }

  void add(const FrameSample& sample, std::vector<Span> spans = {});
  // Starts a new stretch of statistics, and fills in what `next` is compared with.
  void mark(Mark next);
  // For a change whose earlier frames are no fair comparison.
  void forget_before() { marks_.back().before = {}; }
  // What is wrong with the frames since the last mark; empty for nothing.
  void note_flaw(std::string flaw);
  // Brings the summary and the last mark up to date. It sorts, so it is not done for each frame.
  void refresh(size_t most_frames = window_frames);

  // Since the last mark, warm-up left out, as of the last refresh.
  const Summary& summary() const { return summary_; }
  // For display: the summary, or while that is empty, the disturbed frames or the summary before
  // it.
  const Summary& latest() const { return latest_; }
  const Trend& trend() const { return trend_; }
  // That were undisturbed and took a step.
  size_t frames_since_mark() const { return steps_since_mark_; }
  // Those between steps are left out.
  const std::deque<RecentFrame>& frames() const { return frames_; }
  double now_ms() const { return now_ms_; }
  const std::deque<Mark>& marks() const { return marks_; }
  // The last mark of this scene that is not incidental; or null.
  const Mark* last_experiment() const;

  Timing main_kernel = Timing::main_kernel;  // that the trend follows

 private:
  bool walks_on(const SettingChange& last, const SettingChange& next) const;
  bool continue_from(const Mark& last, Mark& next) const;

  std::deque<RecentFrame> frames_;
  std::deque<FrameSample> undisturbed_;  // since the last mark
  std::deque<Mark> marks_;
  Trend trend_;
  size_t undisturbed_since_mark_ = 0;
  size_t steps_since_mark_ = 0;
  double now_ms_ = 0;
  std::string flaw_;
  Summary summary_;
  Summary latest_;
};

}  // namespace embers
