#include "measure/device/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>

#include "base/log.hpp"
#include "base/system/interrupt.hpp"
#include "base/text.hpp"
#include "interop/opencl.hpp"

namespace embers {
namespace {

constexpr cl_device_info wavefront_width_amd = 0x4043;
constexpr cl_device_info capability_major_nv = 0x4000;
constexpr cl_device_info capability_minor_nv = 0x4001;
constexpr cl_int platform_not_found_khr = -1001;

DeviceType type_of(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu : DeviceType::accelerator;
}

// A compute unit is NVIDIA's SM, Apple's core, Intel's EU, and AMD's CU. On RDNA, whose wavefronts
// are 32 wide, AMD's own drivers count a pair of CUs as one.
uint32_t lanes_per_unit(const Device& device) {
  const std::string_view maker = maker_of(device.facts.vendor + " " + device.facts.name);
  if (maker == "intel") return 8;
  if (maker != "amd") return maker.empty() ? 32 : 128;
  cl_uint width = 0;
  if (device.has_extension("cl_amd_device_attribute_query"))
    clGetDeviceInfo(device.handle(), wavefront_width_amd, sizeof width, &width, nullptr);
  return width == 32 ? 128 : 64;
}

std::optional<UnitLimits> unit_limits(const Device& device) {
  if (!device.has_extension("cl_nv_device_attribute_query")) return std::nullopt;
  cl_uint major = 0;
  cl_uint minor = 0;
  clGetDeviceInfo(device.handle(), capability_major_nv, sizeof major, &major, nullptr);
  clGetDeviceInfo(device.handle(), capability_minor_nv, sizeof minor, &minor, nullptr);
  return nvidia_unit(major, minor);
}

Device inspect(size_t index, const cl::Platform& platform, const cl::Device& handle) {
  Device device{
      index,
      platform,
      handle,
      {.name = one_line(handle.getInfo<CL_DEVICE_NAME>()),
       .vendor = one_line(handle.getInfo<CL_DEVICE_VENDOR>()),
       .platform = one_line(platform.getInfo<CL_PLATFORM_NAME>()),
       .driver = one_line(handle.getInfo<CL_DRIVER_VERSION>()),
       .type = type_of(handle),
       .compute_units = handle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
       // The first dimension's limit can be the lower one.
       .max_local_size = std::min(handle.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                  handle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)),
       .memory_bytes = handle.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
       .max_allocation_bytes = handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
       .local_memory_bytes = handle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
       .cache_bytes = handle.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
       .timer_resolution_ms =
           static_cast<double>(handle.getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>()) / 1e6}};
  const interop::DeviceTraits traits = interop::traits_of(handle());
  device.facts.integrated = device.facts.type != DeviceType::cpu && traits.shares_host_memory;
  device.facts.board = one_line(traits.board);
  device.facts.uuid = traits.uuid;
  device.facts.lanes_per_unit = lanes_per_unit(device);
  device.facts.unit = unit_limits(device);
  return device;
}

std::vector<Device> ask_platforms() {
  cl_uint platform_count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &platform_count);
  if (status != platform_not_found_khr) check_cl(status, "clGetPlatformIDs");
  if (platform_count == 0) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);

  std::vector<Device> devices;
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> handles;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
      for (const cl::Device& handle : handles) {
        if (interop::is_usable(handle())) {
          devices.push_back(inspect(devices.size(), platform, handle));
        } else {
          log_message(fmt::format(
              "passing over {}: Embers needs an available OpenCL 1.2 device with a compiler.",
              one_line(handle.getInfo<CL_DEVICE_NAME>())));
        }
      }
    } catch (const std::exception& error) {
      if (cl_status_of(error) != CL_DEVICE_NOT_FOUND)
        log_message("passing over an OpenCL platform: " + describe(error));
    }
  }
  return devices;
}

}  // namespace

bool Device::has_extension(std::string_view name) const {
  return interop::has_extension(handle(), name);
}

// This loads every installed driver, and one left over from an old card can crash or hang.
std::vector<Device> list_devices() {
  using namespace std::chrono_literals;
  constexpr const char* advice =
      "Uninstall it, or set OCL_ICD_VENDORS to the .icd file of one that works; they are in "
      "/etc/OpenCL/vendors.";
  const CrashNotice notice(
      fmt::format("embers: an OpenCL driver crashed while starting. {}\n", advice));
  auto devices = std::async(std::launch::async, ask_platforms);
  for (auto waited = 0s; devices.wait_for(1s) == std::future_status::timeout;) {
    if (++waited == 5s) log_message("still waiting for the OpenCL drivers to start.");
    if (waited >= 60s || (waited >= 5s && interrupted())) {
      log_message(fmt::format("an OpenCL driver hangs while starting. {}", advice));
      std::_Exit(1);  // its thread cannot be joined
    }
  }
  return devices.get();
}

std::vector<DeviceFacts> facts_of(std::span<const Device> devices) {
  std::vector<DeviceFacts> facts(devices.size());
  std::ranges::transform(devices, facts.begin(), &Device::facts);
  return facts;
}

}  // namespace embers
