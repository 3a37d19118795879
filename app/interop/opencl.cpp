#include "opencl.hpp"

#include <array>
#include <cstdint>

namespace embers::interop {
namespace {

// From 0 downwards.
constexpr std::array runtime_errors{"SUCCESS",
                                    "DEVICE_NOT_FOUND",
                                    "DEVICE_NOT_AVAILABLE",
                                    "COMPILER_NOT_AVAILABLE",
                                    "MEM_OBJECT_ALLOCATION_FAILURE",
                                    "OUT_OF_RESOURCES",
                                    "OUT_OF_HOST_MEMORY",
                                    "PROFILING_INFO_NOT_AVAILABLE",
                                    "MEM_COPY_OVERLAP",
                                    "IMAGE_FORMAT_MISMATCH",
                                    "IMAGE_FORMAT_NOT_SUPPORTED",
                                    "BUILD_PROGRAM_FAILURE",
                                    "MAP_FAILURE",
                                    "MISALIGNED_SUB_BUFFER_OFFSET",
                                    "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
                                    "COMPILE_PROGRAM_FAILURE",
                                    "LINKER_NOT_AVAILABLE",
                                    "LINK_PROGRAM_FAILURE",
                                    "DEVICE_PARTITION_FAILED",
                                    "KERNEL_ARG_INFO_NOT_AVAILABLE"};

// From CL_INVALID_VALUE downwards.
constexpr std::array invalid_things{"VALUE",
                                    "DEVICE_TYPE",
                                    "PLATFORM",
                                    "DEVICE",
                                    "CONTEXT",
                                    "QUEUE_PROPERTIES",
                                    "COMMAND_QUEUE",
                                    "HOST_PTR",
                                    "MEM_OBJECT",
                                    "IMAGE_FORMAT_DESCRIPTOR",
                                    "IMAGE_SIZE",
                                    "SAMPLER",
                                    "BINARY",
                                    "BUILD_OPTIONS",
                                    "PROGRAM",
                                    "PROGRAM_EXECUTABLE",
                                    "KERNEL_NAME",
                                    "KERNEL_DEFINITION",
                                    "KERNEL",
                                    "ARG_INDEX",
                                    "ARG_VALUE",
                                    "ARG_SIZE",
                                    "KERNEL_ARGS",
                                    "WORK_DIMENSION",
                                    "WORK_GROUP_SIZE",
                                    "WORK_ITEM_SIZE",
                                    "GLOBAL_OFFSET",
                                    "EVENT_WAIT_LIST",
                                    "EVENT",
                                    "OPERATION",
                                    "GL_OBJECT",
                                    "BUFFER_SIZE",
                                    "MIP_LEVEL",
                                    "GLOBAL_WORK_SIZE",
                                    "PROPERTY",
                                    "IMAGE_DESCRIPTOR",
                                    "COMPILER_OPTIONS",
                                    "LINKER_OPTIONS",
                                    "DEVICE_PARTITION_COUNT",
                                    "PIPE_SIZE",
                                    "DEVICE_QUEUE",
                                    "SPEC_ID"};

template <class Query, class Handle>
std::string text_from(const char* call, Query query, Handle handle, cl_uint what) {
  size_t size = 0;
  check(query(handle, what, 0, nullptr, &size), call);
  std::vector<char> text(size + 1);
  check(query(handle, what, size, text.data(), nullptr), call);
  return text.data();
}

}  // namespace

std::string cl_error_name(cl_int status) {
  const std::string number = std::to_string(status);
  if (const auto row = static_cast<size_t>(-int64_t{status}); row < runtime_errors.size())
    return std::string("CL_") + runtime_errors.at(row) + " (" + number + ")";
  if (const auto row = static_cast<size_t>(CL_INVALID_VALUE - int64_t{status});
      row < invalid_things.size())
    return std::string("CL_INVALID_") + invalid_things.at(row) + " (" + number + ")";
  if (status == -1000) return "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR (-1000)";
  if (status == -1001) return "CL_PLATFORM_NOT_FOUND_KHR (-1001)";
  return "vendor error " + number;
}

std::string device_text(cl_device_id device, cl_device_info what) {
  return text_from("clGetDeviceInfo", clGetDeviceInfo, device, what);
}

std::string platform_name(cl_device_id device) {
  return text_from("clGetPlatformInfo", clGetPlatformInfo,
                   device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);
}

bool has_extension(cl_device_id device, std::string_view name) {
  const std::string listed = ' ' + device_text(device, CL_DEVICE_EXTENSIONS) + ' ';
  return listed.find(' ' + std::string(name) + ' ') != std::string::npos;
}

}  // namespace embers::interop
