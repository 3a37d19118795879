#pragma once

#include "kernel/counting/simulator.hpp"

namespace embers {

struct MemoryError {
  std::string text;
  std::string advice;
  bool follows_buffer = false;  // a write that a buffer which is merely too short could explain
};

// Looks for accesses out of range in a launch's first and last work-group.
class MemoryCheck {
 public:
  explicit MemoryCheck(Simulator& simulator) : simulator_(simulator) {}

  // `launches` is how many are being checked, which share a few seconds.
  std::optional<MemoryError> find(const JobLaunch& launch, Range global, const KernelFacts& facts,
                                  size_t launches);

  bool was_cut_short = false;  // a work-group was stopped before its end
  std::string obstacle;        // why nothing more can be checked

 private:
  Simulator& simulator_;
};

// "it writes past the end of 'tile' at k.cl:5 (...)", from the plugin's record.
std::string fault_text(const Message& fault);

}  // namespace embers
