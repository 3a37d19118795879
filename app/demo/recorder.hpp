#pragma once

#include <deque>
#include <optional>

#include "measure/frame_clock.hpp"
#include "measure/frame_csv.hpp"
#include "measure/history.hpp"
#include "render/gl_timer.hpp"

namespace embers {

// Holds each frame's sample until its GL timer query has come in, then files it.
class Recorder {
 public:
  // An empty path writes no file.
  Recorder(const std::filesystem::path& csv_path, const std::filesystem::path& trace_path) {
    if (!trace_path.empty()) trace_.emplace(trace_path);
    if (!csv_path.empty()) csv_.emplace(csv_path);
  }

  // Each sample follows exactly one begin and end of this timer.
  GlTimer& draw_timer() { return timer_; }
  // Call as the frame ends.
  void add(FrameClock clock, const Resolved& resolved) {
    const double start_ms = since_start_.elapsed_ms() - clock.now_ms();
    pending_.push_back({std::move(clock), resolved, start_ms});
  }

  void mark(uint64_t first_frame, SettingChange change) {
    collect(true);
    history_.mark(first_frame, std::move(change));
    if (trace_) trace_->add_mark(history_.marks().back().label(), since_start_.elapsed_ms());
  }

  // Waits only if asked to, or if the ring of queries is full.
  void collect(bool wait) {
    while (!pending_.empty()) {
      const auto draw_ms = timer_.take_ms(wait || pending_.size() == GlTimer::capacity);
      if (!draw_ms) return;
      auto& [clock, resolved, start_ms] = pending_.front();
      FrameSample& sample = clock.sample;
      sample.ms[Timing::draw] = *draw_ms;
      history_.add(sample);
      if (csv_) csv_->add(sample, resolved);
      if (trace_) trace_->add_frame(sample, start_ms, clock.spans);
      pending_.pop_front();
    }
  }

  void commit_csv() {
    if (csv_) csv_->commit();
  }

  void commit_trace() {
    if (trace_) trace_->commit();
  }

  History& history() { return history_; }
  const History& history() const { return history_; }

 private:
  struct Pending {
    FrameClock clock;
    Resolved resolved;
    double start_ms;
  };

  GlTimer timer_;
  Stopwatch since_start_;
  std::deque<Pending> pending_;
  std::optional<Trace> trace_;
  History history_;
  std::optional<FrameCsv> csv_;
};

}  // namespace embers
