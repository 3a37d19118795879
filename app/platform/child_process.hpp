#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace embers {

struct ChildResult {
  enum class End { exited, crashed, timed_out };
  End end = End::exited;
  int code = 0;        // the exit status, or the signal or exception that ended it
  std::string output;  // stdout and stderr together; only the last 64 KiB
};

// Runs a program without a shell, and kills it at the time limit.
ChildResult run_child(const std::filesystem::path& program, std::vector<std::string> arguments,
                      std::chrono::milliseconds limit);

}  // namespace embers
