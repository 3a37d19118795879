// An extension's commands go straight to the driver, past the layer. They are only noted, so that
// the profile can say what it lacks.
#include "program/layer/state.hpp"

namespace embers::layer {
namespace {

// For the functions of one signature.
template <class... Parameters>
class Noted {
 public:
  static void* in_place_of(void* function, const char* name) {
    const Locked own;
    for (size_t slot = 0; slot < slots; ++slot) {
      if (known[slot].first == nullptr) known[slot] = {function, name};
      if (known[slot].first == function) return stand_in(slot, std::make_index_sequence<slots>());
    }
    return function;
  }

 private:
  static constexpr size_t slots = 4;  // one for each driver
  static inline std::array<std::pair<void*, const char*>, slots> known{};

  template <size_t Slot>
  static cl_int CL_API_CALL call(Parameters... parameters) {
    Locked()->journal.write(Unseen{}, {known[Slot].second});
    return reinterpret_cast<cl_int(CL_API_CALL*)(Parameters...)>(known[Slot].first)(parameters...);
  }

  template <size_t... Slots>
  static void* stand_in(size_t slot, std::index_sequence<Slots...> /*all*/) {
    return std::array{reinterpret_cast<void*>(&call<Slots>)...}[slot];
  }
};

template <class... Parameters>
using NotedCommand = Noted<Parameters..., cl_uint, const cl_event*, cl_event*>;

void* CL_API_CALL get_extension(cl_platform_id platform, const char* name) {
  void* function = next.clGetExtensionFunctionAddressForPlatform(platform, name);
  using Replace = void* (*)(void*, const char*);
  constexpr auto commands = std::to_array<std::pair<const char*, Replace>>(
      {{"clEnqueueCommandBufferKHR", NotedCommand<cl_uint, cl_command_queue*, void*>::in_place_of},
       {"clEnqueueMemcpyINTEL",
        NotedCommand<cl_command_queue, cl_bool, void*, const void*, size_t>::in_place_of},
       {"clEnqueueMemFillINTEL",
        NotedCommand<cl_command_queue, void*, const void*, size_t, size_t>::in_place_of},
       {"clEnqueueMemsetINTEL",
        NotedCommand<cl_command_queue, void*, cl_int, size_t>::in_place_of}});
  for (const auto& [command, replace] : commands) {
    if (function != nullptr && std::strcmp(name, command) == 0) return replace(function, command);
  }
  return function;
}

}  // namespace

void hook_extensions(cl_icd_dispatch& hooks) {
  if (next.clGetExtensionFunctionAddressForPlatform != nullptr)
    hooks.clGetExtensionFunctionAddressForPlatform = get_extension;
}

}  // namespace embers::layer
