// A preloaded library that makes PoCL's devices, and the OpenGL renderer, answer as those of the
// machine that STAND_IN names. Set POCL_DEVICES to as many devices as it has.
//
//   apple-silicon   one GPU with shared memory. Event times are ticks of 125/3 ns, and a fill
//                   with no event does nothing
//   two-gpus        an Intel GPU, which has the window unless PRIME's variables are set, and an
//                   NVIDIA one
//   shared-memory   an Intel GPU that reports nearly all of the host's memory as its own
//   amd-and-layer   Microsoft's layer over Direct3D, listed before AMD's own driver for the same
//   card
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "preloaded.hpp"

namespace {

struct Gpu {
  const char* platform;
  const char* vendor;
  const char* name;
  cl_uint compute_units;
  cl_bool shares_memory;
  size_t warp;
  const char* board = nullptr;
};

struct Machine {
  std::vector<Gpu> gpus;
  const char* renderer;
};

Machine machine() {
  const Gpu intel{"Intel(R) OpenCL Graphics",
                  "Intel(R) Corporation",
                  "Intel(R) Iris(R) Xe Graphics",
                  96,
                  CL_TRUE,
                  32};
  const char* intel_gl = "Mesa Intel(R) Xe Graphics (TGL GT2)";
  if (acting("apple-silicon"))
    return {{{"Apple", "Apple", "Apple M2", 10, CL_TRUE, 32}}, "Apple M2"};
  if (acting("shared-memory")) return {{intel}, intel_gl};
  if (acting("two-gpus")) {
    return {{intel,
             {"NVIDIA CUDA", "NVIDIA Corporation", "NVIDIA GeForce RTX 3060 Laptop GPU", 30,
              CL_FALSE, 32}},
            std::getenv("__NV_PRIME_RENDER_OFFLOAD") != nullptr
                ? "NVIDIA GeForce RTX 3060 Laptop GPU/PCIe/SSE2"
                : intel_gl};
  }
  return {{{"OpenCLOn12", "Microsoft", "AMD Radeon RX 6800", 1, CL_FALSE, 64},
           {"AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.", "gfx1030", 30,
            CL_FALSE, 32, "AMD Radeon RX 6800"}},
          "AMD Radeon RX 6800"};
}

cl_platform_id real_platform() {
  cl_platform_id platform = nullptr;
  NEXT(clGetPlatformIDs)(1, &platform, nullptr);
  return platform;
}

std::array<cl_device_id, 2> real_devices() {
  std::array<cl_device_id, 2> devices{};
  NEXT(clGetDeviceIDs)
  (real_platform(), CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  return devices;
}

Gpu gpu_of(cl_device_id device) { return machine().gpus.at(device == real_devices()[0] ? 0 : 1); }

// Each GPU has a platform of its own, whose handle is the address of one of these.
std::array<char, 2> platforms;
size_t place_of(cl_platform_id platform) {
  return static_cast<void*>(platform) == platforms.data() ? 0 : 1;
}

using GetString = const char*(unsigned);
GetString* real_get_string = nullptr;

const char* get_string(unsigned name) {
  constexpr unsigned vendor = 0x1F00;
  constexpr unsigned renderer = 0x1F01;
  return name == vendor || name == renderer ? machine().renderer : real_get_string(name);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

void* glfwGetProcAddress(const char* name) {
  void* found = NEXT(glfwGetProcAddress)(name);
  if (std::string_view(name) != "glGetString") return found;
  real_get_string = reinterpret_cast<GetString*>(found);
  return reinterpret_cast<void*>(get_string);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* list, cl_uint* count) {
  const auto total = static_cast<cl_uint>(machine().gpus.size());
  for (cl_uint i = 0; i < std::min(room, total); ++i)
    list[i] = reinterpret_cast<cl_platform_id>(&platforms.at(i));
  if (count != nullptr) *count = total;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void* value,
                         size_t* size_returned) {
  if (what != CL_PLATFORM_NAME)
    return NEXT(clGetPlatformInfo)(real_platform(), what, room, value, size_returned);
  const char* name = machine().gpus.at(place_of(platform)).platform;
  return answer(name, std::strlen(name) + 1, room, value, size_returned);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type /*type*/, cl_uint /*room*/,
                      cl_device_id* devices, cl_uint* count) {
  if (devices != nullptr) *devices = real_devices().at(place_of(platform));
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties* /*properties*/, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return NEXT(clCreateContext)(nullptr, count, devices, notify, data, status);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size_returned) {
  const Gpu gpu = gpu_of(device);
  const auto number = [&](auto found) {
    return answer(&found, sizeof found, room, value, size_returned);
  };
  const auto words = [&](const char* text) {
    return answer(text, std::strlen(text) + 1, room, value, size_returned);
  };
  constexpr cl_device_info board_name_amd = 0x4038;
  constexpr cl_device_info wavefront_width_amd = 0x4043;
  if (what == CL_DEVICE_PLATFORM) return number(&platforms.at(device == real_devices()[0] ? 0 : 1));
  if (what == CL_DEVICE_TYPE) return number(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (what == CL_DEVICE_NAME) return words(gpu.name);
  if (what == CL_DEVICE_VENDOR) return words(gpu.vendor);
  if (what == CL_DEVICE_MAX_COMPUTE_UNITS) return number(gpu.compute_units);
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) return number(gpu.shares_memory);
  if (what == CL_DEVICE_GLOBAL_MEM_SIZE) return number(cl_ulong{14} << 30);
  if (what == CL_DEVICE_LOCAL_MEM_SIZE) return number(cl_ulong{32} << 10);
  if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE) return number(size_t{256});
  if (what == CL_DEVICE_EXTENSIONS)
    return words(gpu.board != nullptr ? "cl_amd_device_attribute_query" : "");
  if (what == board_name_amd && gpu.board != nullptr) return words(gpu.board);
  if (what == wavefront_width_amd && gpu.board != nullptr)
    return number(static_cast<cl_uint>(gpu.warp));
  return NEXT(clGetDeviceInfo)(device, what, room, value, size_returned);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t room, void* value,
                                size_t* size_returned) {
  if (what != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    return NEXT(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, size_returned);
  const size_t warp = gpu_of(device).warp;
  return answer(&warp, sizeof warp, room, value, size_returned);
}

// Intel's units are fused in pairs, so a kernel's sub-groups are half its preferred multiple.
void* clGetExtensionFunctionAddressForPlatform(cl_platform_id /*platform*/, const char* name) {
  if (std::string_view(name) != "clGetKernelSubGroupInfoKHR") return nullptr;
  return reinterpret_cast<void*>(+[](cl_kernel, cl_device_id device, cl_uint, size_t, const void*,
                                     size_t room, void* value, size_t* size_returned) {
    const size_t lanes = gpu_of(device).warp / 2;
    return answer(&lanes, sizeof lanes, room, value, size_returned);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           size_t pattern_bytes, size_t offset, size_t bytes, cl_uint waits,
                           const cl_event* wait_list, cl_event* event) {
  // What fresh memory holds instead is not zeros.
  constexpr uint8_t rubbish = 0x5A;
  const bool dropped = acting("apple-silicon") && event == nullptr;
  return NEXT(clEnqueueFillBuffer)(queue, buffer, dropped ? &rubbish : pattern,
                                   dropped ? 1 : pattern_bytes, offset, bytes, waits, wait_list,
                                   event);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void* value,
                               size_t* size_returned) {
  const cl_int status = NEXT(clGetEventProfilingInfo)(event, what, room, value, size_returned);
  if (acting("apple-silicon"))
    *static_cast<cl_ulong*>(value) = *static_cast<cl_ulong*>(value) * 3 / 125;
  return status;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
