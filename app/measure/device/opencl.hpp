// OpenCL-CLHPP, with its errors in words.
#pragma once

#include <CL/opencl.hpp>
#include <embers/interop.hpp>
#include <exception>
#include <string>

namespace embers {

using interop::cl_error_name;

// Of an error from OpenCL-CLHPP or from sharing; CL_SUCCESS for any other.
cl_int cl_status_of(const std::exception& error);

bool is_out_of_memory(const std::exception& error);

// A message for any exception. An OpenCL one names the call and the error.
std::string describe(const std::exception& error);

// For C calls that the C++ bindings do not wrap.
inline void check_cl(cl_int code, const char* call) {
  if (code != CL_SUCCESS) throw cl::Error(code, call);
}

}  // namespace embers
