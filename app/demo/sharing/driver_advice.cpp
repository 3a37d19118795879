#include <algorithm>

#include "base/system/system.hpp"
#include "base/text.hpp"
#include "demo/sharing/device_choice.hpp"

namespace embers {
namespace {

struct DriverPackages {
  std::string_view system;
  std::string_view install;
  std::string_view nvidia, intel, mesa;
};

// Ubuntu stands before Debian, which it is like.
constexpr auto driver_packages = std::to_array<DriverPackages>({
    {"ubuntu", "sudo apt install", "libnvidia-compute-VERSION, with your driver's version",
     "intel-opencl-icd", "mesa-opencl-icd"},
    {"fedora", "sudo dnf install", "xorg-x11-drv-nvidia-cuda", "intel-compute-runtime",
     "mesa-libOpenCL"},
    {"arch", "sudo pacman -S", "opencl-nvidia", "intel-compute-runtime", "opencl-mesa"},
    {"suse", "sudo zypper install", "nvidia-compute-G06", "intel-opencl", "Mesa-libRusticlOpenCL"},
    {"debian", "sudo apt install", "nvidia-opencl-icd", "intel-opencl-icd", "mesa-opencl-icd"},
});

}  // namespace

std::string driver_advice(const GlFacts& gl, std::string_view system) {
  if (system == "windows") return "Install the GPU maker's full driver, which includes OpenCL.";
  if (system == "macos") return "OpenCL is part of macOS, so there is nothing to install.";
  const DriverPackages& packages = *std::find_if(
      driver_packages.begin(), driver_packages.end() - 1,
      [&](const DriverPackages& entry) { return contains_any_case(system, entry.system); });
  const std::string gpu = gl.vendor + " " + gl.renderer;
  const auto mesa = [&](std::string_view driver) {
    return fmt::format("Run: {} {}, and set RUSTICL_ENABLE={}.", packages.install, packages.mesa,
                       driver);
  };
  if (contains_any_case(gpu, "nouveau")) return mesa("nouveau");
  const std::string_view maker = maker_of(gpu);
  if (maker == "nvidia" || maker == "intel")
    return fmt::format("Run: {} {}.", packages.install,
                       maker == "intel" ? packages.intel : packages.nvidia);
  return mesa(maker == "amd" ? "radeonsi"
                             : (maker == "apple" ? "asahi" : "the name of your Mesa driver"));
}

std::string offload_advice(const DeviceFacts& faster, std::string_view system) {
  if (system == "windows") return "In Settings, Display, Graphics, set Embers to High performance.";
  if (system == "macos") return "Turn off automatic graphics switching in the battery's settings.";
  return maker_of(faster.vendor + " " + faster.name) == "nvidia"
             ? "Start with: __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia embers"
             : "Start with: DRI_PRIME=1 embers";
}

std::vector<Warning> driver_warnings(const GlFacts& gl, std::span<const DeviceFacts> devices) {
  if (gl.software) return {{"software-gl", "Software OpenGL: the CPU does the drawing."}};
  if (std::ranges::count(devices, DeviceType::gpu, &DeviceFacts::type) == 0) {
    return {{"no-gpu-driver", fmt::format("OpenGL runs on {}, but OpenCL has no GPU. {}",
                                          gl.renderer, driver_advice(gl, operating_system()))}};
  }
  return {};
}

}  // namespace embers
