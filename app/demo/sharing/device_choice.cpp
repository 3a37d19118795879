#include "demo/sharing/device_choice.hpp"

#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "measure/verdict/warnings.hpp"

namespace embers {
namespace {

// Greater is better.
auto merit(const DeviceFacts& device, const GlFacts& gl) {
  return std::tuple(!device.failed_to_start, interop::merit(device.traits(), gl),
                    device.standard_units());
}

}  // namespace

size_t choose_device(std::span<const DeviceFacts> devices, std::string_view wanted,
                     const GlFacts& gl) {
  if (devices.empty()) {
    const auto warnings = driver_warnings(gl, devices);
    throw Error(
        "no OpenCL platform with a device was found. {} For the CPU, install pocl-opencl-icd.",
        gl.software || gl.renderer.empty() ? "Install your GPU's OpenCL driver."
                                           : warnings.front().text);
  }
  const bool is_index = !wanted.empty() && wanted.size() <= 2 &&
                        wanted.find_first_not_of("0123456789") == std::string_view::npos;
  std::optional<size_t> best;
  const auto rank = [&](size_t i) {
    return std::pair(lower_case(devices[i].name) == lower_case(wanted), merit(devices[i], gl));
  };
  std::string listing;
  for (size_t i = 0; i < devices.size(); ++i) {
    const bool matches = is_index ? wanted == std::to_string(i)
                                  : contains_any_case(devices[i].name, wanted) ||
                                        contains_any_case(devices[i].platform, wanted);
    if (matches && (!best || rank(i) > rank(*best))) best = i;
    listing += fmt::format("{}{} ({})", i == 0 ? "" : ", ", i, devices[i].name);
  }
  if (!best)
    throw InputError("no OpenCL device matches '{}'. Choose from: {}.", one_line(wanted), listing);
  return *best;
}

std::vector<Warning> forgive_device(std::string& wanted, std::span<const DeviceFacts> devices,
                                    const GlFacts& gl) {
  try {
    choose_device(devices, wanted, gl);
    return {};
  } catch (const InputError&) {
    return {
        {"saved-device", fmt::format("The saved device '{}' is not on this machine; using auto.",
                                     one_line(std::exchange(wanted, "")))}};
  }
}

}  // namespace embers
