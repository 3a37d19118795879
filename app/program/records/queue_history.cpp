#include "program/records/queue_history.hpp"

#include <algorithm>
#include <utility>

namespace embers {
namespace {

constexpr size_t most_entries = 65536;
constexpr layer::Nanoseconds brief_work_ns = 50'000;  // about a turn of a loop in Python
// An event adds several microseconds to a command, so an estimate below this may well not fit.
constexpr layer::Nanoseconds inflated_ns = 20'000;

}  // namespace

void QueueHistory::add(const layer::Command& command) {
  last_serial_ = command.serial;
  arrived_.push_back({{command}, false, command.is_timed});
  advance();
}

void QueueHistory::add(const layer::Finished& finished) {
  const auto entry = std::ranges::lower_bound(arrived_, finished.serial, {}, &Entry::serial);
  if (entry == arrived_.end() || entry->serial != finished.serial || !entry->is_awaited) return;
  entry->is_awaited = false;
  entry->run = {entry->call.begin + finished.since_queued.begin,
                entry->call.begin + finished.since_queued.end};
  entry->is_timed = finished.since_queued.end > 0;
  if (finished.status < 0) entry->estimate_ns = 0;
  advance();
}

void QueueHistory::add(const layer::Waited& waited) {
  arrived_.push_back(
      {{{.call = waited.period, .serial = last_serial_, .blocks = waited.empties_queue}}, true});
  advance();
}

void QueueHistory::close(layer::Nanoseconds end) {
  for (Entry& entry : arrived_) {
    if (std::exchange(entry.is_awaited, false)) entry.is_timed = false;
  }
  advance();
  place_before(end, end);
}

void QueueHistory::advance() {
  while (!arrived_.empty() && (!arrived_.front().is_awaited || arrived_.size() > most_entries)) {
    Entry entry = arrived_.front();
    arrived_.pop_front();
    if (entry.is_awaited) entry.is_timed = false;
    unbounded_.push_back(entry);
    if (entry.is_timed) {
      place_before(entry.in_order ? entry.run.begin : INT64_MAX, entry.call.begin);
    } else if (entry.blocks && entry.in_order) {
      place_before(entry.call.end, entry.call.begin);
    } else if (unbounded_.size() > most_entries / 16) {
      place_before(INT64_MAX, 0);
    }
  }
}

// Another thread may have enqueued more since the bound's own call began.
void QueueHistory::place_before(layer::Nanoseconds limit, layer::Nanoseconds enqueued_by) {
  for (Entry& entry : unbounded_) {
    if (entry.is_timed) {
      entry.length = entry.run.length();
      if (entry.in_order) entry.run.begin = std::max(entry.run.begin, run_end_);
      entry.run.end = entry.run.begin + entry.length;
    } else if (!entry.is_wait) {
      entry.length = static_cast<layer::Nanoseconds>(entry.estimate_ns);
      const layer::Nanoseconds latest = entry.call.begin <= enqueued_by ? limit : INT64_MAX;
      const layer::Nanoseconds ready =
          entry.kind == layer::Kind::kernel ? entry.call.end : entry.call.begin;
      entry.run.begin = std::max(run_end_, std::min(ready, latest - entry.length));
      entry.run.end = std::max(std::min(entry.run.begin + entry.length, latest), entry.run.begin);
      if (entry.length < inflated_ns) entry.length = entry.run.length();
    }
    place(entry);
  }
  unbounded_.clear();
}

void QueueHistory::place(Entry& entry) {
  if (entry.is_wait) {
    waited_ += entry.call.length();
    busy_end_ = std::max(busy_end_, entry.call.end);
    return;
  }
  const layer::Nanoseconds end = std::max({entry.run.end, entry.call.end, command_end_});
  const layer::Nanoseconds host_work = entry.call.begin - busy_end_;
  entry.turn = end - std::max(command_end_, entry.call.begin);
  entry.cycle = std::min(end - command_end_ - (host_work > brief_work_ns ? host_work : 0),
                         entry.length + longest_latency_ns);
  entry.wait_before = std::exchange(waited_, 0);
  run_end_ = std::max(run_end_, entry.run.end);
  command_end_ = end;
  busy_end_ = std::max(busy_end_, end);
  take_(entry);
}

}  // namespace embers
