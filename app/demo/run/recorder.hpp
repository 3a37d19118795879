#pragma once

#include <deque>
#include <exception>
#include <optional>

#include "base/error.hpp"
#include "base/files/running_file.hpp"
#include "base/log.hpp"
#include "demo/render/gl_timer.hpp"
#include "demo/status/frame_clock.hpp"
#include "demo/status/history.hpp"
#include "report/frame_csv.hpp"
#include "report/frame_trace.hpp"

namespace embers {

// Holds each frame's sample until its GL timer query has come in, then files it.
class Recorder {
 public:
  Recorder(const std::filesystem::path& csv_path, const std::filesystem::path& trace_path,
           const std::vector<std::string_view>& kernel_columns)
      : trace_(trace_path), csv_(csv_path, kernel_columns) {}

  // Each sample follows exactly one begin and end of this timer.
  GlTimer& draw_timer() { return timer_; }
  // Call as the frame ends.
  void add(FrameClock clock, const Resolved& resolved) {
    const double start_ms = since_start_.elapsed_ms() - clock.now_ms();
    pending_.push_back({std::move(clock), resolved, start_ms});
  }

  void mark(Mark next) {
    collect(true);
    write_rows();
    undisturbed_ = 0;
    history_.mark(std::move(next));
    trace_.write([&](FrameTrace& trace) {
      trace.add_mark(history_.marks().back().label(), since_start_.elapsed_ms());
    });
  }

  // Waits only if asked to, or if the ring of queries is full.
  void collect(bool wait) {
    while (!pending_.empty()) {
      const auto draw_ms = timer_.take_ms(wait || pending_.size() == GlTimer::capacity);
      if (!draw_ms) return;
      Pending& frame = pending_.front();
      FrameSample& sample = frame.clock.sample;
      sample.ms[Timing::draw] = *draw_ms;
      history_.add(sample, frame.clock.spans);
      trace_.write(
          [&](FrameTrace& trace) { trace.add_frame(sample, frame.start_ms, frame.clock.spans); });
      frame.place = undisturbed_;
      undisturbed_ += sample.disturbed ? 0 : 1;
      unwritten_.push_back(std::move(frame));
      // Until then, it is not known how many frames are warm-up.
      if (undisturbed_ == 0 || undisturbed_ >= 2 * History::warm_up_frames ||
          unwritten_.size() > History::window_frames)
        write_rows();
      pending_.pop_front();
    }
  }

  void commit_csv() {
    write_rows();
    csv_.commit();
  }
  void commit_trace() { trace_.commit(); }

  History& history() { return history_; }
  const History& history() const { return history_; }

 private:
  struct Pending {
    FrameClock clock;
    Resolved resolved;
    double start_ms;
    size_t place = 0;  // among the undisturbed frames since the last mark
  };

  void write_rows() {
    for (const Pending& frame : std::exchange(unwritten_, {})) {
      const bool counts =
          !frame.clock.sample.disturbed && frame.place >= History::warm_up_of(undisturbed_);
      csv_.write([&](FrameCsv& csv) { csv.add(frame.clock, frame.resolved, counts); });
    }
  }

  GlTimer timer_;
  Stopwatch since_start_;
  std::deque<Pending> pending_;
  std::vector<Pending> unwritten_;
  size_t undisturbed_ = 0;
  RunningFile<FrameTrace> trace_;
  History history_;
  RunningFile<FrameCsv> csv_;
};

}  // namespace embers
