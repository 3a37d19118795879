// OpenCL's C calls, with owners for their handles and errors that throw.
#pragma once

#include <embers/interop.hpp>
#include <string_view>
#include <type_traits>

namespace embers::interop {

inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw Error(call + (" gave " + cl_error_name(status) + "."), status);
}

template <class Handle>
using Held = std::shared_ptr<std::remove_pointer_t<Handle>>;

// Calls a function that makes a handle, and whose last parameter is for its status.
template <class Release, class Create, class... Arguments>
auto make(const char* call, Release release, Create create, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto handle = create(arguments..., &status);
  check(status, call);
  return Held<decltype(handle)>(handle, release);
}

template <class Value>
Value device_info(cl_device_id device, cl_device_info what) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles
  check(clGetDeviceInfo(device, what, sizeof(Value), &value, nullptr), "clGetDeviceInfo");
  return value;
}

std::string device_text(cl_device_id device, cl_device_info what);
std::string platform_name(cl_device_id device);
bool has_extension(cl_device_id device, std::string_view name);

}  // namespace embers::interop
