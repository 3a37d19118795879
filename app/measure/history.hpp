#pragma once

#include <deque>
#include <string>

#include "core/settings_fields.hpp"
#include "measure/stats.hpp"
#include "measure/timing.hpp"

namespace embers {

using Summary = PerTiming<Stats>;

struct Medians {
  double work_ms = 0;
  double kernel_ms = 0;  // of the main one
};

// A change of settings. A median is 0 while no frame has been timed on that side.
struct Mark {
  uint64_t first_frame = 0;
  SettingChange change;
  Medians before;
  Medians after;

  std::string label() const;

  // Such as switching to the overlay: it starts new statistics, but is nobody's experiment.
  bool incidental() const;
};

// The main kernel in the first and the last third of the frames that count.
struct Trend {
  Stats early;
  Stats late;
};

// The recent frames and the changes between them, in bounded memory.
class History {
 public:
  static constexpr size_t window_frames = 1000;
  static constexpr size_t warm_up_frames = 5;
  static constexpr size_t max_marks = 32;

  void add(const FrameSample& sample);

  // Starts a new stretch of statistics. Dragging one control leaves one mark, not one per frame.
  void mark(uint64_t first_frame, SettingChange change);

  // For a change whose earlier frames are no fair comparison.
  void forget_before() { marks_.back().before = {}; }

  // Brings the summary and the last mark up to date. It sorts, so it is not done for each frame.
  void refresh();

  // Since the last mark, warm-up left out, as of the last refresh.
  const Summary& summary() const { return summary_; }
  // For display: the summary, or while that is empty, the disturbed frames or the summary before
  // it.
  const Summary& latest() const { return latest_; }
  Medians medians() const { return {summary_[Timing::work].median, summary_[main_kernel].median}; }
  const Trend& trend() const { return trend_; }
  size_t frames_since_mark() const { return frames_since_mark_; }
  const std::deque<FrameSample>& frames() const { return frames_; }
  const std::deque<FrameSample>& counted_frames() const { return counted_; }
  const std::deque<Mark>& marks() const { return marks_; }

  // The last mark of this scene that is not incidental, and if given changed `what`; or null.
  const Mark* last_experiment(std::string_view what = "") const;

  Timing main_kernel = Timing::main_kernel;  // that marks and the trend follow

 private:
  std::deque<FrameSample> frames_;
  std::deque<FrameSample> counted_;  // since the last mark, and undisturbed
  std::deque<Mark> marks_;
  Trend trend_;
  size_t frames_since_mark_ = 0;
  std::deque<double> intervals_ms_;  // of the counted frames and those between their steps
  Summary summary_;
  Summary latest_;
};

}  // namespace embers
