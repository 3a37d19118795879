#include "compute/context.hpp"

#include <algorithm>

#include "core/numbers.hpp"

namespace embers {

ClContext::ClContext(Device chosen, std::span<const cl_context_properties> extra_properties)
    : device(std::move(chosen)) {
  std::vector<cl_context_properties> properties(extra_properties.begin(), extra_properties.end());
  properties.insert(
      properties.end(),
      {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform()), 0});
  handle = cl::Context(device.handle, properties.data());
  queue = cl::CommandQueue(handle, device.handle, CL_QUEUE_PROFILING_ENABLE);
}

cl::Event ClContext::launch(const cl::Kernel& kernel, size_t work_items, size_t local_size) const {
  const bool drivers_choice = local_size == driver_local_size;
  const size_t padded = round_up(std::max<size_t>(work_items, 1), launch_multiple(local_size));
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, padded,
                             drivers_choice ? cl::NullRange : cl::NDRange(local_size), nullptr,
                             &event);
  return event;
}

size_t ClContext::size_limit(const cl::Kernel& kernel) const {
  return std::clamp<size_t>(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle), 1,
                            std::max<size_t>(device.facts.max_local_size, 1));
}

size_t ClContext::safe_local_size(const cl::Kernel& kernel, size_t wanted) const {
  const size_t limit = size_limit(kernel);
  while (wanted > limit) wanted /= 2;
  return wanted;
}

KernelLimits ClContext::limits_of(const cl::Kernel& kernel) const {
  return {
      std::max<size_t>(
          kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device.handle), 1),
      kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle),
      kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device.handle),
      kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.handle)};
}

ClContext ClContext::with_own_queue() const {
  ClContext copy = *this;
  copy.queue = cl::CommandQueue(handle, device.handle, CL_QUEUE_PROFILING_ENABLE);
  return copy;
}

double event_ms(const cl::Event& event, cl_profiling_info from, cl_profiling_info to) {
  cl_ulong from_ns = 0;
  cl_ulong to_ns = 0;
  event.getProfilingInfo(from, &from_ns);
  event.getProfilingInfo(to, &to_ns);
  return to_ns > from_ns ? static_cast<double>(to_ns - from_ns) / 1e6 : 0;
}

}  // namespace embers
