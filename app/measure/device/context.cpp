#include "measure/device/context.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/stopwatch.hpp"

namespace embers {
namespace {

double event_ms(const cl::Event& event, cl_profiling_info from, cl_profiling_info to) {
  cl_ulong from_ns = 0;
  cl_ulong to_ns = 0;
  event.getProfilingInfo(from, &from_ns);
  event.getProfilingInfo(to, &to_ns);
  return to_ns > from_ns ? static_cast<double>(to_ns - from_ns) / 1e6 : 0;
}

}  // namespace

double Enqueued::ms() const {
  return earlier_ms + (host_ms ? *host_ms
                               : clock_scale * event_ms(event, CL_PROFILING_COMMAND_START,
                                                        CL_PROFILING_COMMAND_END));
}

double Enqueued::queued_ms() const {
  return host_ms ? *host_ms
                 : clock_scale *
                       event_ms(event, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START);
}

ClContext::ClContext(Device chosen, std::span<const cl_context_properties> extra_properties)
    : device(std::move(chosen)) {
  std::vector<cl_context_properties> properties(extra_properties.begin(), extra_properties.end());
  properties.insert(
      properties.end(),
      {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform()), 0});
  handle = cl::Context(device.handle, properties.data());
  queue = cl::CommandQueue(handle, device.handle, CL_QUEUE_PROFILING_ENABLE);
  device.facts.clock_scale = measure_clock_scale(*this);
}

Enqueued ClContext::enqueue(const cl::Kernel& kernel, const cl::NDRange& global,
                            const cl::NDRange& local, const cl::NDRange& offset) const {
  const bool by_host = device.facts.clock_scale == 0;
  if (by_host) queue.finish();
  const Stopwatch watch;
  Enqueued work{.clock_scale = device.facts.clock_scale};
  queue.enqueueNDRangeKernel(kernel, offset, global, local, nullptr, &work.event);
  if (by_host) {
    work.event.wait();
    work.host_ms = watch.elapsed_ms();
  }
  return work;
}

Enqueued ClContext::launch(const cl::Kernel& kernel, size_t work_items, size_t local_size,
                           size_t first) const {
  Enqueued work =
      enqueue(kernel, round_up(std::max<size_t>(work_items, 1), launch_multiple(local_size)),
              local_size == driver_local_size ? cl::NullRange : cl::NDRange(local_size),
              first == 0 ? cl::NullRange : cl::NDRange(first));
  work.work_items = work_items;
  return work;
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
  const cl_ulong local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.handle);
  return {
      std::max<size_t>(
          kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device.handle), 1),
      kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle),
      kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device.handle),
      local_bytes == 1 ? 0 : local_bytes};  // NVIDIA's driver gives 1 byte for none
}

size_t ClContext::lanes_of(const cl::Kernel& kernel) const {
  size_t lanes = limits_of(kernel).preferred_multiple;
  if (device.facts.type != DeviceType::gpu || maker_of(device.facts.vendor) != "intel")
    return lanes;
  using Ask = cl_int CL_API_CALL(cl_kernel, cl_device_id, cl_uint, size_t, const void*, size_t,
                                 void*, size_t*);
  constexpr cl_uint largest_sub_group = 0x2033;
  const size_t group = size_limit(kernel);
  if (auto* ask = reinterpret_cast<Ask*>(clGetExtensionFunctionAddressForPlatform(
          device.platform(), "clGetKernelSubGroupInfoKHR")))
    ask(kernel(), device.handle(), largest_sub_group, sizeof group, &group, sizeof lanes, &lanes,
        nullptr);
  return lanes;
}

ClContext ClContext::with_own_queue() const {
  ClContext copy = *this;
  copy.queue = cl::CommandQueue(handle, device.handle, CL_QUEUE_PROFILING_ENABLE);
  return copy;
}

}  // namespace embers
