// Puts one queue's commands on the host's clock, in order. Those that were not timed get their
// estimate, in the room that the timed ones and the waits leave.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "program/layer/records.hpp"

namespace embers {

// A longer delay has another cause: a driver that compiles at the first launch, or a user event.
constexpr layer::Nanoseconds longest_latency_ns = 500'000;

struct PlacedCommand : layer::Command {
  layer::Period run;
  layer::Nanoseconds length = 0;  // of the run, unless that had to be cut to fit
  layer::Nanoseconds turn = 0;    // while it was the oldest command that had not ended
  layer::Nanoseconds cycle = 0;   // its turn, with any wait or brief work of the host's before it
  layer::Nanoseconds wait_before = 0;
};

class QueueHistory {
 public:
  using Take = std::function<void(const PlacedCommand&)>;
  explicit QueueHistory(Take take) : take_(std::move(take)) {}

  void add(const layer::Command& command);
  void add(const layer::Finished& finished);
  void add(const layer::Waited& waited);

  // Places all that is left. What was never seen to end can last until `end`.
  void close(layer::Nanoseconds end);

 private:
  struct Entry : PlacedCommand {
    bool is_wait = false;
    bool is_awaited = false;
  };

  void advance();
  void place_before(layer::Nanoseconds limit, layer::Nanoseconds enqueued_by);
  void place(Entry& entry);

  Take take_;
  std::deque<Entry> arrived_;  // behind one whose times have not come
  std::vector<Entry> unbounded_;
  uint64_t last_serial_ = 0;
  layer::Nanoseconds run_end_ = 0;
  layer::Nanoseconds command_end_ = 0;
  layer::Nanoseconds busy_end_ = 0;  // that, or a wait's
  layer::Nanoseconds waited_ = 0;    // since the last command
};

}  // namespace embers
