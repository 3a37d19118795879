// What all the program's processes add up to, as their records come in.
#pragma once

#include <random>

#include "base/files/running_file.hpp"
#include "program/records/queue_history.hpp"
#include "program/records/timeline.hpp"
#include "report/trace.hpp"

namespace embers {

class Ledger {
 public:
  Ledger(Profile& result, layer::Nanoseconds start, const std::filesystem::path& trace)
      : profile(result), timeline(start), start_(start), trace_(trace) {}

  size_t device_called(const ProfiledDevice& device);
  size_t kernel_called(const std::string& name, size_t device);

  void add_launch(size_t kernel, const PlacedCommand& launch);
  void add_transfer(layer::Kind kind, uint64_t bytes, layer::Nanoseconds length);

  // It keeps the few that stand best for the kernel's time, and removes the files of the others.
  void add_capture(size_t kernel, Capture capture, layer::Specimen specimen);

  bool traces() const { return trace_.is_open() && slices_ < most_slices; }
  void write_trace(const std::function<void(Trace&)>& write) {
    ++slices_;
    trace_.write(write);
  }
  double trace_ms(layer::Nanoseconds time) const { return in_ms(time - start_); }

  void close(layer::Nanoseconds end);

  Profile& profile;
  Timeline timeline;
  std::map<std::string, uint64_t> unseen_commands;  // by their function

 private:
  static constexpr uint64_t most_slices = 1'000'000;

  struct Samples {
    uint64_t seen = 0;
    std::vector<double> ms;  // a fair sample of them
    layer::LaunchTimes times;
    std::vector<layer::Specimen> specimens;  // one for each capture
  };

  void thin_captures(size_t kernel, size_t most, bool is_running);
  void rank_captures(size_t kernel);

  layer::Nanoseconds start_;
  RunningFile<Trace> trace_;
  uint64_t slices_ = 0;
  std::map<std::pair<std::string, size_t>, size_t> rows_;
  std::vector<Samples> samples_;
  std::map<layer::Kind, Amount> transfers_;
  std::minstd_rand random_;
};

std::string_view kind_name(layer::Kind kind);

}  // namespace embers
