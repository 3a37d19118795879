#include "program/layer/profiling_switch.hpp"

namespace embers::layer {
namespace {

bool set_profiling(cl_command_queue queue, bool on) {
  return next.clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, on ? CL_TRUE : CL_FALSE,
                                        nullptr) == CL_SUCCESS;
}

// What counts must be the state in which a command was enqueued.
bool passes_trial(cl_context context, cl_device_id device) {
  cl_command_queue queue =
      next.clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
  if (queue == nullptr) return false;
  std::array<cl_event, 2> events{};
  const bool works =
      set_profiling(queue, false) && next.clEnqueueMarker(queue, events.data()) == CL_SUCCESS &&
      set_profiling(queue, true) && next.clEnqueueMarker(queue, &events[1]) == CL_SUCCESS &&
      set_profiling(queue, false) && next.clFinish(queue) == CL_SUCCESS &&
      info<cl_ulong>(next.clGetEventProfilingInfo, events[0], CL_PROFILING_COMMAND_END) == 0 &&
      info<cl_ulong>(next.clGetEventProfilingInfo, events[1], CL_PROFILING_COMMAND_END) != 0;
  for (cl_event event : events) {
    if (event != nullptr) next.clReleaseEvent(event);
  }
  next.clReleaseCommandQueue(queue);
  return works;
}

}  // namespace

bool can_switch_profiling(cl_command_queue like) {
  // Each object starts with its driver's table, and the loader would call a null entry.
  const auto* driver = *reinterpret_cast<const cl_icd_dispatch* const*>(like);
  const auto device = info<cl_device_id>(next.clGetCommandQueueInfo, like, CL_QUEUE_DEVICE);
  if (driver->clSetCommandQueueProperty == nullptr || driver->clEnqueueMarker == nullptr ||
      info<cl_device_type>(next.clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU)
    return false;
  if (const Locked own; own->can_switch.contains(device)) return own->can_switch[device];
  const bool works =
      passes_trial(info<cl_context>(next.clGetCommandQueueInfo, like, CL_QUEUE_CONTEXT), device);
  return Locked()->can_switch[device] = works;
}

std::shared_lock<std::shared_mutex> switch_profiling(cl_command_queue handle, Queue& queue,
                                                     bool on) {
  if (!queue.is_switched) return {};
  if (queue.is_switched_on != on) {
    const std::unique_lock alone(queue.switching, std::try_to_lock);
    if (alone && set_profiling(handle, on)) queue.is_switched_on = on;
  }
  return std::shared_lock(queue.switching);
}

}  // namespace embers::layer
