// A preloaded library that gives each launch of a kernel named k the time that TIMES says, so that
// a test decides who wins a race. TIMES is "WORDS:MS;WORDS:MS;...". The first rule applies whose
// words are all in the launch's source, its build options, or "global=N, local=N, whole-warps".
// An underscore stands for a space too. With TIMES_EMPTY, the rules hold for the empty kernel too.
#include <CL/cl.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>
#include <string>

#include "preloaded.hpp"

namespace {

std::mutex guard;
std::map<cl_event, double> scripted_ms;

template <class Query>
std::string text_from(Query query) {
  size_t size = 0;
  query(0, nullptr, &size);
  std::string text(size, '\0');
  query(size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

std::string description_of(cl_kernel kernel, cl_uint dimensions, const size_t* global,
                           const size_t* local) {
  cl_program program = nullptr;
  cl_device_id device = nullptr;
  NEXT(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
  NEXT(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &device, nullptr);
  size_t items = 1;
  size_t group = 1;
  for (cl_uint d = 0; d < dimensions; ++d) {
    items *= global[d];
    group *= local != nullptr ? local[d] : 0;
  }
  return "global=" + std::to_string(items) + ", local=" + std::to_string(group) +
         (group > 0 && group % 32 == 0 ? ", whole-warps " : ", ") +
         text_from([&](size_t room, void* value, size_t* size) {
           NEXT(clGetProgramBuildInfo)
           (program, device, CL_PROGRAM_BUILD_OPTIONS, room, value, size);
         }) +
         text_from([&](size_t room, void* value, size_t* size) {
           NEXT(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, room, value, size);
         });
}

double ms_for(std::string description) {
  std::ranges::replace(description, ' ', '_');
  std::istringstream rules(std::getenv("TIMES"));
  for (std::string rule; std::getline(rules, rule, ';');) {
    std::istringstream words(rule.substr(0, rule.rfind(':')));
    bool applies = true;
    for (std::string word; words >> word;) applies &= description.find(word) != std::string::npos;
    if (applies) return std::stod(rule.substr(rule.rfind(':') + 1));
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  const cl_int status = NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                     local, waits, wait_list, event);
  if (status != CL_SUCCESS || event == nullptr) return status;
  const std::string name = text_from([&](size_t room, void* value, size_t* size) {
    NEXT(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, room, value, size);
  });
  const std::lock_guard lock(guard);
  const bool times_empty = name == "empty" && std::getenv("TIMES_EMPTY") != nullptr;
  scripted_ms[*event] = name == "k" || name == "renamed" || times_empty
                            ? ms_for(description_of(kernel, dimensions, global, local))
                            : 0;
  return status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void* value,
                               size_t* size_returned) {
  const std::lock_guard lock(guard);
  const double ms = what == CL_PROFILING_COMMAND_END ? scripted_ms[event] : 0;
  const cl_int status = NEXT(clGetEventProfilingInfo)(
      event, ms > 0 ? CL_PROFILING_COMMAND_START : what, room, value, size_returned);
  if (ms > 0) *static_cast<cl_ulong*>(value) += static_cast<cl_ulong>(1e6 * ms);
  return status;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
