#include "compute/launch_splitter.hpp"

#include <algorithm>

#include "core/numbers.hpp"

namespace embers {

Enqueued LaunchSplitter::launch(const ClContext& context, const cl::Kernel& kernel,
                                size_t work_items, size_t local_size) {
  // The system shares out a CPU by itself, and PoCL compiles again for a launch with an offset.
  if (context.device.facts.type == DeviceType::cpu)
    return context.launch(kernel, work_items, local_size);

  if (running_ &&
      running_->work.event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE) {
    learn(running_->work_items, running_->work.ms());
    running_.reset();
  }
  const size_t group = ClContext::launch_multiple(local_size);
  const size_t fewest = group * context.device.facts.compute_units;
  double earlier_ms = 0;
  for (size_t first = 0;;) {
    const size_t count =
        std::min(std::max(round_up(piece_items_, group), fewest), work_items - first);
    Enqueued work = context.launch(kernel, count, local_size, first);
    first += count;
    if (first == work_items) {
      if (!running_) running_ = {work, count};
      work.earlier_ms = earlier_ms;
      return work;
    }
    work.event.wait();
    const double ms = work.ms();
    earlier_ms += ms;
    learn(count, ms);
  }
}

// A small piece leaves the device partly idle, so its speed is no reason to shrink the next.
void LaunchSplitter::learn(size_t work_items, double ms) {
  const auto fitting = static_cast<size_t>(static_cast<double>(work_items) * piece_ms_ /
                                           std::max(ms, piece_ms_ / 8));
  piece_items_ = ms > 2 * piece_ms_ ? fitting : std::max(piece_items_, fitting);
}

}  // namespace embers
