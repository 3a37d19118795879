// The loader's way in, and what is done around every call.
#include <cstring>
#include <tuple>

#include "program/layer/state.hpp"

namespace embers::layer {

cl_icd_dispatch next{};

namespace {

constexpr Nanoseconds notable_ns = 20'000;

cl_icd_dispatch hooked{};
cl_icd_dispatch offered{};
State* current = nullptr;

template <Function Which, auto Member, class Pointer>
struct Watched;

template <Function Which, auto Member, class Result, class... Parameters>
struct Watched<Which, Member, Result(CL_API_CALL*)(Parameters...)> {
  static Result CL_API_CALL call(Parameters... parameters) {
    Called called{{now()}, Which};
    std::tuple arguments(parameters...);
    // A function that makes something has its status last, and the hooks may rely on that pointer.
    cl_int* status = &called.status;
    if constexpr (std::is_pointer_v<Result>) {
      cl_int*& given = std::get<sizeof...(Parameters) - 1>(arguments);
      status = given = given == nullptr ? status : given;
    }
    const Result result = std::apply(hooked.*Member, arguments);
    if constexpr (!std::is_pointer_v<Result>) *status = result;
    called.status = *status;
    called.period.end = now();
    called.thread = thread_number();
    const Locked own;
    own->journal.count_call();
    if (called.status != CL_SUCCESS || called.period.length() > notable_ns)
      own->journal.write(called);
    return result;
  }
};

}  // namespace

State& state() { return *current; }

}  // namespace embers::layer

#ifdef _MSC_VER
#include <intrin.h>
#define EMBERS_CALLER _ReturnAddress()
#else
#define EMBERS_CALLER __builtin_return_address(0)
#endif

#ifdef _WIN32
#define EMBERS_EXPORT extern "C" __declspec(dllexport)
#else
#define EMBERS_EXPORT extern "C" __attribute__((visibility("default")))
#endif

// NOLINTNEXTLINE(readability-identifier-naming)
EMBERS_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint what, size_t room, void* value,
                                                size_t* size) {
  constexpr cl_uint api_version_query = 0x4240;
  constexpr cl_uint api_version = 100;
  if (what != api_version_query || (value != nullptr && room < sizeof api_version))
    return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &api_version, sizeof api_version);
  if (size != nullptr) *size = sizeof api_version;
  return CL_SUCCESS;
}

namespace embers::layer {
namespace {

// `caller` is an address in the loader.
cl_int start(const void* caller, cl_uint entries, const cl_icd_dispatch* target,
             cl_uint* own_entries, const cl_icd_dispatch** own_table) {
  // A second loader in one process would send its calls through the first one's table.
  if (current != nullptr) return CL_INVALID_VALUE;
  // The layer holds the loader's functions and the drivers' objects until the end, so a program
  // that closes the loader and opens it again must get the same one.
  keep_library_loaded(caller);
  // ocl-icd cuts that variable short in place, and the program's children would lose this layer.
  if (const std::string whole = variable_in_utf8(layers_copy_variable);
      whole.starts_with(variable_in_utf8(layers_variable) + ":"))
    restore_variable(layers_variable, whole.c_str());
  const auto begin_anew = [] { current = new State; };
  begin_anew();
  call_after_fork(begin_anew);

  const size_t bytes = std::min(entries * sizeof(void*), sizeof next);
  std::memcpy(&next, target, bytes);
  hooked = offered = next;
  for (const auto hook : {hook_queues, hook_memory, hook_transfers, hook_programs, hook_launches})
    hook(hooked);
#define EMBERS_WATCH(function)  \
  if (next.function != nullptr) \
    offered.function =          \
        Watched<Function::function, &cl_icd_dispatch::function, decltype(next.function)>::call;
  EMBERS_CALLS(EMBERS_WATCH)
  hook_extensions(offered);
  *own_entries = static_cast<cl_uint>(bytes / sizeof(void*));
  *own_table = &offered;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace embers::layer

// NOLINTBEGIN(readability-identifier-naming)
EMBERS_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch* target,
                                             cl_uint* own_entries,
                                             const cl_icd_dispatch** own_table) {
  return embers::layer::start(EMBERS_CALLER, entries, target, own_entries, own_table);
}

// Khronos' loader passes over a layer that lacks this one. No property is defined so far.
EMBERS_EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries,
                                                           const cl_icd_dispatch* target,
                                                           cl_uint* own_entries,
                                                           const cl_icd_dispatch** own_table,
                                                           const cl_ulong* /*properties*/) {
  return embers::layer::start(EMBERS_CALLER, entries, target, own_entries, own_table);
}
// NOLINTEND(readability-identifier-naming)
