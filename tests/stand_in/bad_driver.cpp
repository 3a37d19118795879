// A preloaded library that gives any OpenCL driver the vices that STAND_IN names.
//
//   no-platform        there is none
//   broken-platform    one that answers nothing is listed first
//   crashing-platform, hanging-platform
//   broken-device      PoCL's `pthread` device is listed, but gives no context
//   small-groups       kernels take local sizes up to 64
//   lone-items         up to 1, though the device claims more
//   short-clock, zero-clock   event times are 42 times too short, or zero
//   idle-kernels       launches succeed and do nothing
//   wrong-arguments    a float16 reaches the kernel 20% too large
//   lazy-allocation    a buffer over 16 MiB is granted, and fails when a kernel uses it
//   told-no-memory     no buffer is granted while the file ../no-memory exists
//   lost-device        from the 100th launch on, all work fails
//   display-gpu        it claims to be a GPU, and prints each launch
//
// With SHORT_NAMES set, devices' names are cut to 20 letters.
#include <CL/cl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>
#include <string_view>

#include "preloaded.hpp"

namespace {

int broken_platform;  // only its address is used
bool is_broken(cl_platform_id platform) { return static_cast<void*>(platform) == &broken_platform; }

size_t group_limit() { return acting("lone-items") ? 1 : (acting("small-groups") ? 64 : 0); }

std::atomic<int> launches = 0;
bool is_lost() { return acting("lost-device") && launches >= 100; }

std::mutex allocations_mutex;
std::set<cl_mem> unbacked_buffers;
std::map<cl_kernel, std::set<cl_uint>> unbacked_arguments;

bool uses_unbacked_buffer(cl_kernel kernel) {
  const std::lock_guard lock(allocations_mutex);
  return !unbacked_arguments[kernel].empty();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (acting("no-platform")) {
    if (count != nullptr) *count = 0;
    return CL_SUCCESS;
  }
  if (acting("crashing-platform")) std::raise(SIGSEGV);
  while (acting("hanging-platform")) pause();
  if (!acting("broken-platform")) return NEXT(clGetPlatformIDs)(room, platforms, count);
  if (platforms != nullptr) {
    *platforms++ = reinterpret_cast<cl_platform_id>(&broken_platform);
    --room;
  }
  const cl_int status = NEXT(clGetPlatformIDs)(room, platforms, count);
  if (count != nullptr) ++*count;
  return status;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t size, void* value,
                         size_t* size_returned) {
  return is_broken(platform) ? CL_INVALID_PLATFORM
                             : NEXT(clGetPlatformInfo)(platform, what, size, value, size_returned);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  return is_broken(platform) ? CL_OUT_OF_RESOURCES
                             : NEXT(clGetDeviceIDs)(platform, type, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value,
                       size_t* size_returned) {
  const cl_int status = NEXT(clGetDeviceInfo)(device, what, size, value, size_returned);
  if (acting("display-gpu") && what == CL_DEVICE_TYPE)
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  if (std::getenv("SHORT_NAMES") != nullptr && what == CL_DEVICE_NAME && size > 20)
    std::memset(static_cast<char*>(value) + 20, 0, size - 20);
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  std::array<char, 256> name{};
  clGetDeviceInfo(*devices, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
  const std::string_view driver = name.data();  // PoCL 4 renamed it
  if (acting("broken-device") &&
      (driver.starts_with("pthread") ||
       (driver.starts_with("cpu-") && !driver.starts_with("cpu-minimal")))) {
    *status = CL_DEVICE_NOT_AVAILABLE;
    return nullptr;
  }
  return NEXT(clCreateContext)(properties, count, devices, notify, data, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  if (acting("told-no-memory") && access("../no-memory", F_OK) == 0) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = NEXT(clCreateBuffer)(context, flags, bytes, host, status);
  const std::lock_guard lock(allocations_mutex);
  unbacked_buffers.erase(buffer);
  if (acting("lazy-allocation") && bytes > (16 << 20)) unbacked_buffers.insert(buffer);
  return buffer;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  std::array<float, 16> lanes{};
  if (acting("wrong-arguments") && size == sizeof lanes && value != nullptr) {
    std::memcpy(lanes.data(), value, size);
    for (float& lane : lanes) lane *= 1.2F;
    value = lanes.data();
  }
  cl_mem buffer = nullptr;
  if (size == sizeof(cl_mem) && value != nullptr) std::memcpy(&buffer, value, size);
  const std::lock_guard lock(allocations_mutex);
  if (index == 0) unbacked_arguments.erase(kernel);  // the handle may have been another kernel's
  if (unbacked_buffers.contains(buffer)) unbacked_arguments[kernel].insert(index);
  return NEXT(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  ++launches;
  if (is_lost()) return CL_OUT_OF_RESOURCES;
  if (uses_unbacked_buffer(kernel)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (acting("idle-kernels")) return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  if (group_limit() > 0 && local != nullptr &&
      *local * (dimensions > 1 ? local[1] : 1) > group_limit())
    return CL_INVALID_WORK_GROUP_SIZE;
  if (acting("display-gpu")) {
    std::array<char, 64> name{};
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    std::fprintf(stderr, "launch %s %zu\n", name.data(), *global);
  }
  return NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                      wait_list, event);
}

cl_int clFinish(cl_command_queue queue) {
  const cl_int status = NEXT(clFinish)(queue);
  return is_lost() ? CL_INVALID_COMMAND_QUEUE : status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = NEXT(clWaitForEvents)(count, events);
  return is_lost() ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t size, void* value,
                               size_t* size_returned) {
  const cl_int status = NEXT(clGetEventProfilingInfo)(event, what, size, value, size_returned);
  if (acting("short-clock")) *static_cast<cl_ulong*>(value) /= 42;
  if (acting("zero-clock")) *static_cast<cl_ulong*>(value) = 0;
  return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t size, void* value,
                                size_t* size_returned) {
  const cl_int status =
      NEXT(clGetKernelWorkGroupInfo)(kernel, device, what, size, value, size_returned);
  if (group_limit() > 0 && what == CL_KERNEL_WORK_GROUP_SIZE)
    *static_cast<size_t*>(value) = group_limit();
  if (acting("hidden-tiles") && what == CL_KERNEL_LOCAL_MEM_SIZE)
    *static_cast<cl_ulong*>(value) = 0;
  return status;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
