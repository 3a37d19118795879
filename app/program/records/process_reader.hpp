// The reading end of one process's ring.
#pragma once

#include <set>

#include "base/system/shared_file.hpp"
#include "program/layer/ring.hpp"
#include "program/records/habit_counter.hpp"
#include "program/records/ledger.hpp"

namespace embers {

class ProcessReader {
 public:
  // Throws Error if the file cannot be mapped.
  ProcessReader(const std::filesystem::path& path, Ledger& ledger);
  ~ProcessReader();
  ProcessReader(const ProcessReader&) = delete;
  ProcessReader& operator=(const ProcessReader&) = delete;

  void read();

  // Reads the rest. The process then records no more, if it still runs.
  void close(layer::Nanoseconds end);

  const int64_t process;

 private:
  struct Queue {
    QueueHistory history;
    int number = 0;
    std::vector<layer::Nanoseconds> lanes;  // of the trace, and when each is free
  };

  void take(const layer::TextPiece& piece);
  void take(const layer::DeviceSeen& seen);
  void take(const layer::KernelSeen& seen);
  void take(const layer::Called& called);
  void take(const layer::Worked& worked);
  void take(const layer::Built& built);
  void take(const layer::MadeAgain& made) { habits_.add(made); }
  void take(const layer::Filled& filled);
  void take(const layer::Command& command);
  void take(const layer::Finished& finished);
  void take(const layer::Waited& waited);
  void take(const layer::Compared& compared) { habits_.add(compared); }
  void take(const layer::Captured& captured);
  void take(const layer::NotCaptured& refusal);
  void take(const layer::Unseen& /*command*/) { ++ledger_.unseen_commands[texts_.at(0)]; }
  void take(const layer::Ranges& ranges);
  void take_placed(const PlacedCommand& command);

  Queue& queue(uint64_t handle);
  size_t kernel_row(uint32_t kernel, uint8_t device);
  std::string_view name_of_command(const layer::Command& command);
  void trace(std::string_view name, int track, layer::Period period,
             std::string_view arguments = "");
  void trace_on_device(const PlacedCommand& command);

  SharedFile file_;
  layer::Ring* ring_;
  Ledger& ledger_;
  HabitCounter habits_;
  std::vector<std::string> texts_{1};  // the last is unfinished
  std::vector<size_t> devices_;
  std::vector<std::string> kernel_names_;
  std::map<std::pair<uint32_t, uint8_t>, size_t> kernel_rows_;
  std::unordered_map<uint64_t, Queue> queues_;
  std::set<int> named_tracks_;
};

}  // namespace embers
