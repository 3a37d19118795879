#include "measure/device/opencl.hpp"

#include <fmt/format.h>

#include <new>

#include "base/text.hpp"

namespace embers {
namespace {

// From 0 downwards.
constexpr auto runtime_errors =
    name_list("SUCCESS", "DEVICE_NOT_FOUND", "DEVICE_NOT_AVAILABLE", "COMPILER_NOT_AVAILABLE",
              "MEM_OBJECT_ALLOCATION_FAILURE", "OUT_OF_RESOURCES", "OUT_OF_HOST_MEMORY",
              "PROFILING_INFO_NOT_AVAILABLE", "MEM_COPY_OVERLAP", "IMAGE_FORMAT_MISMATCH",
              "IMAGE_FORMAT_NOT_SUPPORTED", "BUILD_PROGRAM_FAILURE", "MAP_FAILURE",
              "MISALIGNED_SUB_BUFFER_OFFSET", "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
              "COMPILE_PROGRAM_FAILURE", "LINKER_NOT_AVAILABLE", "LINK_PROGRAM_FAILURE",
              "DEVICE_PARTITION_FAILED", "KERNEL_ARG_INFO_NOT_AVAILABLE");

// From CL_INVALID_VALUE downwards.
constexpr auto invalid_things =
    name_list("VALUE", "DEVICE_TYPE", "PLATFORM", "DEVICE", "CONTEXT", "QUEUE_PROPERTIES",
              "COMMAND_QUEUE", "HOST_PTR", "MEM_OBJECT", "IMAGE_FORMAT_DESCRIPTOR", "IMAGE_SIZE",
              "SAMPLER", "BINARY", "BUILD_OPTIONS", "PROGRAM", "PROGRAM_EXECUTABLE", "KERNEL_NAME",
              "KERNEL_DEFINITION", "KERNEL", "ARG_INDEX", "ARG_VALUE", "ARG_SIZE", "KERNEL_ARGS",
              "WORK_DIMENSION", "WORK_GROUP_SIZE", "WORK_ITEM_SIZE", "GLOBAL_OFFSET",
              "EVENT_WAIT_LIST", "EVENT", "OPERATION", "GL_OBJECT", "BUFFER_SIZE", "MIP_LEVEL",
              "GLOBAL_WORK_SIZE", "PROPERTY", "IMAGE_DESCRIPTOR", "COMPILER_OPTIONS",
              "LINKER_OPTIONS", "DEVICE_PARTITION_COUNT", "PIPE_SIZE", "DEVICE_QUEUE", "SPEC_ID");

}  // namespace

std::string cl_error_name(cl_int code) {
  if (const auto row = static_cast<size_t>(-int64_t{code}); row < runtime_errors.size()) {
    return fmt::format("CL_{} ({})", runtime_errors.at(row), code);
  }
  if (const auto row = static_cast<size_t>(CL_INVALID_VALUE - int64_t{code});
      row < invalid_things.size()) {
    return fmt::format("CL_INVALID_{} ({})", invalid_things.at(row), code);
  }
  if (code == -1000) return "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR (-1000)";
  if (code == -1001) return "CL_PLATFORM_NOT_FOUND_KHR (-1001)";
  return fmt::format("vendor error {}", code);
}

bool is_out_of_memory(const std::exception& error) {
  const auto* cl_error = dynamic_cast<const cl::Error*>(&error);
  if (cl_error == nullptr) return dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return cl_error->err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
         cl_error->err() == CL_OUT_OF_HOST_MEMORY;
}

std::string describe(const std::exception& error) {
  const auto* cl_error = dynamic_cast<const cl::Error*>(&error);
  if (cl_error == nullptr)
    return is_out_of_memory(error) ? "the host is out of memory. Try fewer particles."
                                   : error.what();
  return fmt::format("{} gave {}.{}", error.what(), cl_error_name(cl_error->err()),
                     is_out_of_memory(error)
                         ? " Try fewer particles, or close programs that use the device."
                         : "");
}

}  // namespace embers
