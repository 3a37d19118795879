#pragma once

#include <deque>
#include <optional>

#include "measure/frame_csv.hpp"
#include "measure/history.hpp"
#include "render/gl_timer.hpp"

namespace embers {

// Holds each frame's sample until its GL timer query has come in, then files it.
class Recorder {
 public:
  // An empty path writes no CSV.
  explicit Recorder(const std::filesystem::path& csv_path) {
    if (!csv_path.empty()) csv_.emplace(csv_path);
  }

  // Each sample follows exactly one begin and end of this timer.
  GlTimer& draw_timer() { return timer_; }
  void add(const FrameSample& sample, const Resolved& resolved) {
    pending_.emplace_back(sample, resolved);
  }

  // Waits only if asked to, or if the ring of queries is full.
  void collect(bool wait) {
    while (!pending_.empty()) {
      const auto draw_ms = timer_.take_ms(wait || pending_.size() == GlTimer::capacity);
      if (!draw_ms) return;
      auto& [sample, resolved] = pending_.front();
      sample.ms[Timing::draw] = *draw_ms;
      history_.add(sample);
      if (csv_) csv_->add(sample, resolved);
      pending_.pop_front();
    }
  }

  void commit_csv() {
    if (csv_) csv_->commit();
  }

  History& history() { return history_; }
  const History& history() const { return history_; }

 private:
  GlTimer timer_;
  std::deque<std::pair<FrameSample, Resolved>> pending_;
  History history_;
  std::optional<FrameCsv> csv_;
};

}  // namespace embers
