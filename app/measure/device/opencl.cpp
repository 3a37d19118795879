#include "measure/device/opencl.hpp"

#include <fmt/format.h>

#include <new>

namespace embers {
cl_int cl_status_of(const std::exception& error) {
  if (const auto* failed = dynamic_cast<const cl::Error*>(&error)) return failed->err();
  const auto* unshared = dynamic_cast<const interop::Error*>(&error);
  return unshared == nullptr ? CL_SUCCESS : unshared->status();
}

bool is_out_of_memory(const std::exception& error) {
  const cl_int status = cl_status_of(error);
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
         dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

std::string describe(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return "the host is out of memory. Try fewer particles.";
  std::string text = error.what();
  if (dynamic_cast<const cl::Error*>(&error) != nullptr)
    text += fmt::format(" gave {}.", cl_error_name(cl_status_of(error)));
  if (is_out_of_memory(error))
    text += " Try fewer particles, or close programs that use the device.";
  return text;
}

}  // namespace embers
