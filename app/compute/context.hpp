#pragma once

#include <span>

#include "compute/device.hpp"

namespace embers {

// A device with its context and one in-order, profiling queue. Copies share them.
struct ClContext {
  explicit ClContext(Device chosen, std::span<const cl_context_properties> extra_properties = {});

  // What `launch` pads to. A driver can only choose a size that divides the range, and a prime
  // count would leave it 1.
  static size_t launch_multiple(size_t local_size) {
    return local_size == driver_local_size ? 1024 : local_size;
  }

  // Pads `work_items` to a whole number of groups, which most drivers demand; kernels guard.
  cl::Event launch(const cl::Kernel& kernel, size_t work_items, size_t local_size) const;

  // `wanted`, halved until the kernel's reported limit allows it.
  size_t safe_local_size(const cl::Kernel& kernel, size_t wanted) const;

  KernelLimits limits_of(const cl::Kernel& kernel) const;

  Device device;
  cl::Context handle;
  cl::CommandQueue queue;
};

template <class... Arguments>
void set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
}

// Device time of a finished command.
double event_ms(const cl::Event& event, cl_profiling_info from = CL_PROFILING_COMMAND_START,
                cl_profiling_info to = CL_PROFILING_COMMAND_END);

}  // namespace embers
