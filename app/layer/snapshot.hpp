#pragma once

#include "layer/state.hpp"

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

  // Once the copy has ended, and for a chore to call. Null if it fails.
  std::unique_ptr<char[]> read() const;

  const size_t bytes;
  cl_mem buffer = nullptr;  // null if it could not be made

 private:
  cl_context context_;
  cl_device_id device_;
};

}  // namespace embers::layer
