#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "measure/stopwatch.hpp"
#include "measure/timing.hpp"

namespace embers {

// A stretch of a frame, in ms from its start.
struct Span {
  Timing what;
  double start_ms;
  double ms;
  std::string_view kernel;  // its name, if it is one
};

// Times one frame as it goes: totals for the statistics, and spans for the trace.
class FrameClock {
 public:
  explicit FrameClock(uint64_t number = 0) : sample{number} {}

  double now_ms() const { return watch_.elapsed_ms(); }
  const Stopwatch& since_start() const { return watch_; }

  // Charges the time since the last lap to a host segment.
  void lap(Timing segment) {
    const double start_ms = std::exchange(lap_start_ms_, now_ms());
    add({segment, start_ms, lap_start_ms_ - start_ms});
  }

  // Leaves the time since the last lap out of the frame.
  void skip_lap() {
    const double start_ms = std::exchange(lap_start_ms_, now_ms());
    skipped_ms_ += lap_start_ms_ - start_ms;
  }

  void add(const Span& span) {
    sample.ms[span.what] += span.ms;
    spans.push_back(span);
  }

  void close() { sample.close(lap_start_ms_ - skipped_ms_); }

  FrameSample sample;
  std::vector<Span> spans;

 private:
  Stopwatch watch_;
  double lap_start_ms_ = 0;
  double skipped_ms_ = 0;
};

}  // namespace embers
