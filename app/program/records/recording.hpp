// Runs a program with the layer inside it, and reads its records meanwhile.
#pragma once

#include "base/system/child_process.hpp"
#include "program/records/profile.hpp"

namespace embers {

struct RecordingPlan {
  std::vector<std::string> command;
  std::filesystem::path folder;  // private, and empty
  std::filesystem::path trace;
  bool captures = false;
  std::string swaps;  // for the layer
};

struct RecordingEnd {
  ChildResult result;
  bool was_told_to_end = false;  // so Embers should not linger either
};

// Throws only if the program cannot be started.
RecordingEnd record_program(const RecordingPlan& plan, Profile& profile);

}  // namespace embers
