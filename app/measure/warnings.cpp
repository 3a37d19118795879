#include "measure/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/version.hpp"
#include "platform/system.hpp"

namespace embers {
namespace {

std::string_view driver_advice(const GlFacts& gl) {
  const auto is = [&](std::string_view name) {
    return contains_any_case(gl.vendor + " " + gl.renderer, name);
  };
  if (is("nouveau")) return "Install mesa-opencl-icd and set RUSTICL_ENABLE=nouveau.";
  if (is("nvidia")) return "Install nvidia-opencl-icd, or NVIDIA's full driver.";
  if (is("amd") || is("radeon")) {
    return "Install mesa-opencl-icd and set RUSTICL_ENABLE=radeonsi, or install rocm-opencl-icd.";
  }
  if (is("intel")) return "Install intel-opencl-icd, or mesa-opencl-icd with RUSTICL_ENABLE=iris.";
  return "Install the vendor's OpenCL driver, or mesa-opencl-icd with RUSTICL_ENABLE set to the "
         "name of your Mesa driver.";
}

}  // namespace

HostFacts current_host() { return {host_is_debug_build(), debugger_attached()}; }

std::vector<Warning> driver_warnings(const GlFacts& gl, std::span<const DeviceFacts> devices) {
  if (gl.software) return {{"software-gl", "Software OpenGL: the CPU does the drawing."}};
  if (std::ranges::count(devices, DeviceType::gpu, &DeviceFacts::type) == 0) {
    return {{"no-gpu-driver", fmt::format("OpenGL runs on {}, but OpenCL has no GPU. {}",
                                          gl.renderer, driver_advice(gl))}};
  }
  return {};
}

std::vector<Warning> setup_warnings(const Status& status, HostFacts host) {
  std::vector<Warning> warnings = driver_warnings(status.gl, status.devices);
  if (status.resolved.build == Build::debug) {
    warnings.push_back({"debug-kernel", "Debug kernels: unoptimised, with checks."});
  }
  if (host.debug_build) {
    warnings.push_back(
        {"debug-host",
         "Embers itself is a debug build: host times are too long. Build it in Release."});
  }
  if (host.debugger) {
    warnings.push_back(
        {"debugger", "A debugger is attached, which can cost a factor of ten. Run without it."});
  }
  const size_t size = status.resolved.local_size;
  const size_t multiple = status.limits.preferred_multiple;
  if (size != driver_local_size && size % multiple != 0) {
    warnings.push_back(
        {"local-size",
         fmt::format("Local size {} is not a multiple of the preferred {}.", size, multiple)});
  }
  return warnings;
}

}  // namespace embers
