// What a device can do, and what a kernel asks of it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace embers {

// The best that the device does, from medians of verified kernels.
struct Ceilings {
  double copy_gb_s = 0;  // bytes read plus bytes written
  double read_gb_s = 0;
  double gflops = 0;
  double launch_us = 0;                    // from enqueueing an empty kernel to its start
  uint64_t cache_bytes = 0;                // data up to this size is read faster than from memory
  std::map<uint64_t, double> cached_gb_s;  // of reads, by the size of their data
  double clock_ratio = 1;  // a long launch's time as Embers takes it, over that by the host
  std::string doubt;       // a sign that something else had the device meanwhile

  double bandwidth_gb_s() const { return std::max(copy_gb_s, read_gb_s); }
  // For data of this size: the cache's if it fits there, as measured on as much data or less.
  double bandwidth_gb_s(uint64_t data_bytes) const {
    if (data_bytes > cache_bytes || cached_gb_s.empty()) return bandwidth_gb_s();
    auto smaller = cached_gb_s.upper_bound(data_bytes);
    if (smaller != cached_gb_s.begin()) --smaller;
    return std::max(smaller->second, bandwidth_gb_s());
  }
  bool clock_agrees() const { return clock_ratio > 0.5 && clock_ratio < 1.1; }
};

// What a kernel does in one run. A count is empty unless it is known to be true.
struct Work {
  std::optional<uint64_t> bytes;
  std::optional<uint64_t> flops;
  uint64_t data_bytes = 0;  // the size of what it touches
  // From its probes: the flops that would take as long as all its arithmetic, whole numbers and
  // idle lanes included.
  std::optional<uint64_t> issued_flops;
  // What most of its counted cost is spent on, if that is one wasteful thing.
  enum class Lean { none, accesses, arithmetic, few_items };
  Lean lean = Lean::none;
  bool is_partial = false;  // the counts are only lower bounds
};

}  // namespace embers
