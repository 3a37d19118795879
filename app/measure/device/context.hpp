#pragma once

#include <optional>
#include <span>

#include "measure/device/device.hpp"
#include "measure/resources.hpp"

namespace embers {

// A kernel on its way.
struct Enqueued {
  cl::Event event;
  size_t work_items = 0;          // before padding
  double earlier_ms = 0;          // of pieces that went before this one
  std::optional<double> host_ms;  // in place of the event's time
  double clock_scale = 1;

  // Once it has finished.
  double ms() const;
  double queued_ms() const;  // from the enqueue to the start; with host_ms, all of that time
};

// A device with its context and one in-order, profiling queue. Copies share them.
struct ClContext {
  explicit ClContext(Device chosen, std::span<const cl_context_properties> extra_properties = {});

  // What `launch` pads to. A driver can only choose a size that divides the range, and a prime
  // count would leave it 1.
  static size_t launch_multiple(size_t local_size) {
    return local_size == driver_local_size ? 1024 : local_size;
  }

  // Where the device's clock is useless, it waits, and times the kernel on the host.
  Enqueued enqueue(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
                   const cl::NDRange& offset = cl::NullRange) const;

  // Pads `work_items` to a whole number of groups, which most drivers demand; kernels guard.
  Enqueued launch(const cl::Kernel& kernel, size_t work_items, size_t local_size,
                  size_t first = 0) const;

  // The largest local size that both the kernel and the device report.
  size_t size_limit(const cl::Kernel& kernel) const;

  // `wanted`, halved until the kernel's reported limit allows it.
  size_t safe_local_size(const cl::Kernel& kernel, size_t wanted) const;

  KernelLimits limits_of(const cl::Kernel& kernel) const;

  // The work-items that run as one instruction. It is the preferred multiple, except on Intel's
  // GPUs with fused units, which prefer two such.
  size_t lanes_of(const cl::Kernel& kernel) const;

  // For another thread, whose waits are then its own.
  ClContext with_own_queue() const;

  // Apple's driver may drop a fill that is given no event.
  template <class Value>
  cl::Event fill(const cl::Buffer& buffer, Value value, size_t offset, size_t bytes) const {
    cl::Event event;
    queue.enqueueFillBuffer(buffer, value, offset, bytes, nullptr, &event);
    return event;
  }

  template <class Value>
  std::vector<Value> read(const cl::Buffer& buffer, size_t count, size_t first = 0) const {
    std::vector<Value> values(count);
    queue.enqueueReadBuffer(buffer, CL_TRUE, first * sizeof(Value), count * sizeof(Value),
                            values.data());
    return values;
  }

  Device device;
  cl::Context handle;
  cl::CommandQueue queue;
};

template <class... Arguments>
void set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
  [[maybe_unused]] cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
}

template <class... Arguments>
cl::Kernel make_kernel(const cl::Program& program, const char* name,
                       const Arguments&... arguments) {
  cl::Kernel kernel(program, name);
  set_arguments(kernel, arguments...);
  return kernel;
}

// What the device's event times must be multiplied by, or 0 if they are useless. Apple silicon
// counts ticks of 125/3 ns, and some drivers give constants. With a true clock it takes about 4 ms.
double measure_clock_scale(const ClContext& context);

// On NVIDIA this assembles the kernel again, which takes some tens of milliseconds.
RegisterUse register_use(const ClContext& context, const cl::Kernel& kernel);

// Of a launch in `groups` groups of `group_items`. `local_bytes` includes its __local arguments.
Resources resources_on(const DeviceFacts& device, RegisterUse use, uint64_t local_bytes,
                       size_t lanes, size_t group_items, uint64_t groups);

}  // namespace embers
