// Each process's records go round a file that it and Embers both map. So memory stays flat, no call
// pays for a write, and nothing is lost when the process dies.
#pragma once

#include <atomic>

#include "program/layer/records.hpp"

namespace embers::layer {

constexpr const char* ring_extension = ".ring";  // after the process's number, a dash and the time

// It starts as zeros.
struct Ring {
  static constexpr uint64_t capacity = 65536;

  std::atomic<uint64_t> written;
  std::atomic<uint64_t> calls;
  alignas(64) std::atomic<uint64_t> read;
  std::atomic<bool> is_abandoned;  // by either side
  alignas(64) std::array<Record, capacity> records;
};

}  // namespace embers::layer
