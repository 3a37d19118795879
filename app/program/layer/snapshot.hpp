#pragma once

#include "program/layer/state.hpp"

namespace embers::layer {

// A part of a buffer in bytes, or of an image in pixels.
struct Region {
  cl_mem memory = nullptr;
  size_t bytes = 0;
  bool is_image = false;
  std::array<size_t, 3> origin{};
  std::array<size_t, 3> sides{};
};

// A buffer of the layer's own, for a copy of a region. A copy on the device holds the program up
// far less than a read would, and the read can then wait.
class Snapshot {
 public:
  Snapshot(cl_command_queue queue, size_t size);
  ~Snapshot();
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  // For a chore to call, as it waits for the copy. Null if either fails.
  std::unique_ptr<char[]> read();

  // Lets go of the copy's event, which holds the program's queue.
  void settle();

  const size_t bytes;
  cl_mem buffer = nullptr;  // null if it could not be made
  std::atomic<cl_event> copying = nullptr;

 private:
  cl_context context_;
  cl_device_id device_;
};

}  // namespace embers::layer
