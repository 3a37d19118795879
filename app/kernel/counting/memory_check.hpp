#pragma once

#include "kernel/counting/prober.hpp"

namespace embers {

struct MemoryError {
  std::string text;
  std::string advice;
  bool follows_buffer = false;  // a write that a buffer which is merely too short could explain
};

// Looks for accesses out of range in a launch's whole range.
class MemoryCheck {
 public:
  explicit MemoryCheck(Prober& prober) : prober_(prober) {}

  // `launches` is how many are being checked, which share a few seconds.
  std::optional<MemoryError> find(const JobLaunch& launch, const Job& job, const KernelFacts& facts,
                                  size_t launches);

  bool was_cut_short = false;  // a long loop was stopped before its end
  std::string unchecked;       // the place of an access whose buffer cannot be told
  std::string obstacle;        // why nothing more can be checked

 private:
  Prober& prober_;
  // Of those versions that touch the same places at any local size.
  std::map<std::pair<size_t, Defines>, Probed> at_any_size_;
};

// What was not checked, if anything.
std::vector<Warning> unchecked_warnings(const std::string& place);

}  // namespace embers
