#include "devices.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "opencl.hpp"
#include "opengl.hpp"

namespace embers::interop {
namespace {

constexpr cl_device_info device_uuid_khr = 0x106A;
constexpr cl_device_info board_name_amd = 0x4038;

bool mentions(std::string_view text, std::string_view part) {
  const auto alike = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  // Clang 14 cannot compile ranges::search with GCC's library.
  return !part.empty() &&
         std::search(text.begin(), text.end(), part.begin(), part.end(), alike) != text.end();
}

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::vector<cl_device_id> all_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_device_id> found(count);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr) == CL_SUCCESS)
      devices.insert(devices.end(), found.begin(), found.end());
  }
  return devices;
}

}  // namespace

GlFacts gl_facts(const GlLoader& loader) {
  const Gl gl(loader);
  GlFacts facts{gl.get_string(gl::vendor), gl.get_string(gl::renderer), gl.get_string(gl::version)};
  for (const char* name :
       {"llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render"})
    facts.software = facts.software || mentions(facts.renderer, name);
  if (gl.has_extension("GL_EXT_memory_object")) {
    Uuid uuid{};
    gl.forget_errors();
    gl.get_bytes_at(gl::device_uuid, 0, uuid.data());
    if (gl.get_error() == 0) facts.uuid = uuid;
  }
  return facts;
}

DeviceTraits traits_of(cl_device_id device) {
  const auto type = device_info<cl_device_type>(device, CL_DEVICE_TYPE);
  const auto answers = [&](cl_device_info what, auto& value) {
    return clGetDeviceInfo(device, what, sizeof value, &value, nullptr) == CL_SUCCESS;
  };
  cl_bool unified = CL_FALSE;  // OpenCL 2.0 deprecates the query, so it may fail
  answers(CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
  DeviceTraits traits{.name = trimmed(device_text(device, CL_DEVICE_NAME)),
                      .vendor = device_text(device, CL_DEVICE_VENDOR),
                      .platform = platform_name(device),
                      .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0};
  traits.shares_host_memory =
      unified == CL_TRUE || (!traits.is_gpu && (type & CL_DEVICE_TYPE_CPU) != 0);
  if (std::array<char, 256> board{};
      has_extension(device, "cl_amd_device_attribute_query") && answers(board_name_amd, board)) {
    board.back() = '\0';
    traits.board = trimmed(board.data());
  }
  if (Uuid uuid{}; has_extension(device, "cl_khr_device_uuid") && answers(device_uuid_khr, uuid))
    traits.uuid = uuid;
  return traits;
}

std::string_view maker_of(const std::string& description) {
  for (const std::string_view maker : {"nvidia", "intel", "apple", "amd"}) {
    if (mentions(description, maker)) return maker;
  }
  return mentions(description, "advanced micro") || mentions(description, "radeon") ? "amd" : "";
}

bool is_another_gpu(const DeviceTraits& device, const GlFacts& gl) {
  if (!device.is_gpu) return false;
  if (device.uuid && gl.uuid) return device.uuid != gl.uuid;
  const std::string_view compute = maker_of(device.vendor + " " + device.name);
  const std::string_view graphics = maker_of(gl.vendor + " " + gl.renderer);
  return !compute.empty() && (gl.software || (!graphics.empty() && compute != graphics));
}

std::array<bool, 6> merit(const DeviceTraits& device, const GlFacts& gl) {
  const std::string_view maker = maker_of(device.vendor + " " + device.name);
  // Microsoft's software calls itself a GPU, and its layer over Direct3D lists each GPU a second
  // time, and more slowly.
  return {device.is_gpu && !mentions(device.name, "Basic Render"),
          !mentions(device.platform, "OpenCLOn12"),
          device.uuid && device.uuid == gl.uuid,
          mentions(gl.renderer, device.board.empty() ? device.name : device.board),
          !maker.empty() && maker == maker_of(gl.vendor + " " + gl.renderer),
          !(device.is_gpu && device.shares_host_memory)};
}

bool is_usable(cl_device_id device) {
  const std::string version = device_text(device, CL_DEVICE_VERSION);
  return device_info<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_TRUE &&
         device_info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_TRUE &&
         !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1");
}

cl_device_id best_device(const GlFacts& gl) {
  std::vector<cl_device_id> devices = all_devices();
  std::erase_if(devices, std::not_fn(is_usable));
  if (devices.empty()) {
    throw Error(
        "no OpenCL 1.2 device with a compiler was found. Install your GPU's OpenCL driver, or PoCL "
        "for the CPU.");
  }
  return *std::ranges::max_element(devices, {}, [&](cl_device_id device) {
    return std::pair(merit(traits_of(device), gl),
                     device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  });
}

}  // namespace embers::interop
