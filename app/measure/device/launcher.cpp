#include "measure/device/launcher.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "measure/device/context.hpp"

namespace embers {

cl::Kernel& Launcher::kernel(std::string_view function) {
  if (const auto made = kernels_.find(function); made != kernels_.end()) return made->second;
  const std::string name(function);
  return kernels_.try_emplace(name, program.handle, name.c_str()).first->second;
}

Resources Launcher::resources(const ClContext& context, std::string_view function,
                              size_t local_size, size_t work_items) {
  const cl::Kernel& bound = kernel(function);
  if (!registers_.contains(bound())) registers_[bound()] = register_use(context, bound);
  const KernelLimits limits = context.limits_of(bound);
  return resources_on(context.device.facts, registers_[bound()], limits.local_bytes,
                      limits.preferred_multiple, local_size,
                      divide_up(work_items, ClContext::launch_multiple(local_size)));
}

Enqueued Launcher::enqueue(const ClContext& context, const LaunchShape& shape) {
  const cl::Kernel& bound = kernel(shape.function);
  // The system shares out a CPU by itself, and PoCL compiles again for a launch with an offset.
  if (!shape.splits || context.device.facts.type == DeviceType::cpu)
    return context.launch(bound, shape.work_items, shape.local_size);

  Speed& speed = speeds_[{bound(), shape.local_size}];
  if (speed.running &&
      speed.running->event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE) {
    speed.learn(speed.running->work_items, speed.running->ms());
    speed.running.reset();
  }
  const size_t group = ClContext::launch_multiple(shape.local_size);
  const size_t fewest = group * context.device.facts.compute_units;
  double earlier_ms = 0;
  for (size_t first = 0;;) {
    const size_t count =
        std::min(std::max(round_up(speed.piece_items, group), fewest), shape.work_items - first);
    Enqueued piece = context.launch(bound, count, shape.local_size, first);
    first += count;
    if (first == shape.work_items) {
      if (!speed.running) speed.running.emplace(piece);
      piece.work_items = shape.work_items;
      piece.earlier_ms = earlier_ms;
      return piece;
    }
    piece.event.wait();
    earlier_ms += piece.ms();
    speed.learn(count, piece.ms());
  }
}

// A small piece leaves the device partly idle, so its speed is no reason to shrink the next.
void Launcher::Speed::learn(size_t work_items, double ms) {
  constexpr double piece_ms = 50;
  const auto fitting =
      static_cast<size_t>(static_cast<double>(work_items) * piece_ms / std::max(ms, piece_ms / 8));
  piece_items = ms > 2 * piece_ms ? fitting : std::max(piece_items, fitting);
}

}  // namespace embers
