#pragma once

#include <optional>

#include "compute/context.hpp"

namespace embers {

// Keeps one kernel's launches short. A GPU that drives a display draws nothing during a launch, and
// its driver resets it after a few seconds. No cost is assumed: the first pieces are small, and
// they grow with their measured speed until, usually within one frame, a piece is the whole.
//
// Pieces differ by their global offset, so the kernel must not use get_group_id or get_global_size.
class LaunchSplitter {
 public:
  explicit LaunchSplitter(double piece_ms = 50) : piece_ms_(piece_ms) {}

  // As ClContext::launch, but it waits for each piece except the last.
  Enqueued launch(const ClContext& context, const cl::Kernel& kernel, size_t work_items,
                  size_t local_size);

 private:
  void learn(size_t work_items, double ms);

  struct Piece {
    Enqueued work;
    size_t work_items;
  };

  double piece_ms_;
  size_t piece_items_ = 0;
  std::optional<Piece> running_;
};

}  // namespace embers
