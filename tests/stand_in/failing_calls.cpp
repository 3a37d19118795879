// A preloaded library that makes one OpenCL call fail, once.
//
// A site is a function with its nearest callers, such as clFinish@1f3a. With SITES=FILE it lists
// the sites that a run reaches, in order. With FAIL=SITE or FAIL=FUNCTION the first call from there
// fails, and the file ../failed is made. Of the child processes, only the worker on the real device
// takes part.
#include <CL/cl_gl.h>
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>

#include "preloaded.hpp"

namespace {

std::string plan_variable(const char* name) {
  std::ifstream words("/proc/self/cmdline");
  for (std::string word; std::getline(words, word, '\0');) {
    if (word == "trial" || word == "dry-run" || word == "prober") return "";
  }
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

struct Plan {
  std::string failing = plan_variable("FAIL");
  std::string list = plan_variable("SITES");
  std::set<std::string> seen;
  std::mutex mutex;
};

Plan* const plan = new Plan;  // never destroyed: CL objects are released during exit

[[gnu::noinline]] bool fails_now(const char* function) {
  std::array<void*, 5> stack{};
  uintptr_t hash = 0;
  for (void* address : std::span(stack).first(backtrace(stack.data(), stack.size()))) {
    Dl_info module{};
    dladdr(address, &module);
    hash = hash * 1000003 + (static_cast<char*>(address) - static_cast<char*>(module.dli_fbase));
  }
  const std::string site = function + ("@" + std::to_string(hash));
  const std::lock_guard lock(plan->mutex);
  if (!plan->seen.insert(site).second) return false;
  if (FILE* list = plan->list.empty() ? nullptr : std::fopen(plan->list.c_str(), "a")) {
    std::fprintf(list, "%s\n", site.c_str());
    std::fclose(list);
  }
  FILE* mark =
      site == plan->failing || function == plan->failing ? std::fopen("../failed", "wx") : nullptr;
  if (mark == nullptr) return false;
  std::fclose(mark);
  return true;
}

struct Name {
  constexpr Name(const char* text) {
    std::copy_n(text, std::char_traits<char>::length(text), letters.begin());
  }
  std::array<char, 48> letters{};
};

template <Name Function, class Signature>
struct Failable;

template <Name Function, class Result, class... Arguments>
struct Failable<Function, Result(Arguments...)> {
  static Result call(Arguments... arguments) {
    const char* name = Function.letters.data();
    if (!fails_now(name))
      return reinterpret_cast<decltype(&call)>(dlsym(RTLD_NEXT, name))(arguments...);
    if constexpr (std::is_pointer_v<Result>) {
      auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
      if constexpr (std::is_same_v<decltype(last), cl_int*>) {
        if (last != nullptr) *last = CL_OUT_OF_RESOURCES;
      }
      return nullptr;
    } else {
      return CL_OUT_OF_RESOURCES;
    }
  }
};

}  // namespace

// NOLINTBEGIN
// An indirect function can be defined without spelling out its parameters.
#define FAILABLE(function)                                \
  extern "C" decltype(&(function)) resolve_##function() { \
    return Failable<#function, decltype(function)>::call; \
  }                                                       \
  extern "C" decltype(function) function __attribute__((ifunc("resolve_" #function)))

FAILABLE(clBuildProgram);
FAILABLE(clCompileProgram);
FAILABLE(clLinkProgram);
FAILABLE(clCreateBuffer);
FAILABLE(clCreateCommandQueue);
FAILABLE(clCreateContext);
FAILABLE(clCreateFromGLBuffer);
FAILABLE(clCreateFromGLTexture);
FAILABLE(clCreateImage);
FAILABLE(clCreateKernel);
FAILABLE(clCreateKernelsInProgram);
FAILABLE(clCreateProgramWithSource);
FAILABLE(clCreateSampler);
FAILABLE(clCreateSubBuffer);
FAILABLE(clEnqueueAcquireGLObjects);
FAILABLE(clEnqueueCopyBuffer);
FAILABLE(clEnqueueCopyBufferToImage);
FAILABLE(clEnqueueCopyImageToBuffer);
FAILABLE(clEnqueueFillBuffer);
FAILABLE(clEnqueueMapBuffer);
FAILABLE(clEnqueueMarkerWithWaitList);
FAILABLE(clEnqueueNDRangeKernel);
FAILABLE(clEnqueueReadBuffer);
FAILABLE(clEnqueueReadBufferRect);
FAILABLE(clEnqueueReadImage);
FAILABLE(clEnqueueReleaseGLObjects);
FAILABLE(clEnqueueUnmapMemObject);
FAILABLE(clEnqueueWriteBuffer);
FAILABLE(clEnqueueWriteBufferRect);
FAILABLE(clEnqueueWriteImage);
FAILABLE(clFinish);
FAILABLE(clFlush);
FAILABLE(clGetCommandQueueInfo);
FAILABLE(clGetDeviceIDs);
FAILABLE(clGetDeviceInfo);
FAILABLE(clGetEventInfo);
FAILABLE(clGetEventProfilingInfo);
FAILABLE(clGetExtensionFunctionAddressForPlatform);
FAILABLE(clGetKernelArgInfo);
FAILABLE(clGetKernelInfo);
FAILABLE(clGetKernelWorkGroupInfo);
FAILABLE(clGetMemObjectInfo);
FAILABLE(clGetPlatformIDs);
FAILABLE(clGetPlatformInfo);
FAILABLE(clGetProgramBuildInfo);
FAILABLE(clGetProgramInfo);
FAILABLE(clGetSupportedImageFormats);
FAILABLE(clReleaseCommandQueue);
FAILABLE(clReleaseContext);
FAILABLE(clReleaseDevice);
FAILABLE(clReleaseEvent);
FAILABLE(clReleaseKernel);
FAILABLE(clReleaseMemObject);
FAILABLE(clReleaseProgram);
FAILABLE(clReleaseSampler);
FAILABLE(clRetainCommandQueue);
FAILABLE(clRetainContext);
FAILABLE(clRetainDevice);
FAILABLE(clRetainEvent);
FAILABLE(clRetainKernel);
FAILABLE(clRetainMemObject);
FAILABLE(clRetainProgram);
FAILABLE(clSetKernelArg);
FAILABLE(clWaitForEvents);
// NOLINTEND
