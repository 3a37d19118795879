// OpenCL-CLHPP, with its errors in words.
#pragma once

#include <CL/opencl.hpp>
#include <exception>
#include <string>

namespace embers {

// "CL_INVALID_WORK_GROUP_SIZE (-54)"
std::string cl_error_name(cl_int code);

bool is_out_of_memory(const std::exception& error);

// A message for any exception. An OpenCL one names the call and the error.
std::string describe(const std::exception& error);

// For C calls that the C++ bindings do not wrap.
inline void check_cl(cl_int code, const char* call) {
  if (code != CL_SUCCESS) throw cl::Error(code, call);
}

}  // namespace embers
