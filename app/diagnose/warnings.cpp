#include "diagnose/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "diagnose/driver_advice.hpp"
#include "platform/standard_output.hpp"
#include "platform/system.hpp"

namespace embers {
namespace {

bool on_different_gpus(const DeviceFacts& device, const GlFacts& gl) {
  if (device.type != DeviceType::gpu || gl.software) return false;
  if (device.uuid && gl.uuid) return device.uuid != gl.uuid;
  const std::string_view compute = maker_of(device.vendor + " " + device.name);
  const std::string_view graphics = maker_of(gl.vendor + " " + gl.renderer);
  return !compute.empty() && !graphics.empty() && compute != graphics;
}

bool drifts(const Trend& trend) {
  constexpr size_t enough_frames = 50;
  const auto [fast, slow] =
      std::minmax(trend.early, trend.late,
                  [](const Stats& one, const Stats& other) { return one.median < other.median; });
  return fast.count >= enough_frames && slow.median > 1.25 * fast.median && slow.p25 > fast.p75;
}

}  // namespace

HostFacts current_host() { return {host_is_debug_build(), debugger_attached(), diverted_text()}; }

std::vector<Warning> driver_warnings(const GlFacts& gl, std::span<const DeviceFacts> devices) {
  if (gl.software) return {{"software-gl", "Software OpenGL: the CPU does the drawing."}};
  if (std::ranges::count(devices, DeviceType::gpu, &DeviceFacts::type) == 0) {
    return {{"no-gpu-driver", fmt::format("OpenGL runs on {}, but OpenCL has no GPU. {}",
                                          gl.renderer, driver_advice(gl, operating_system()))}};
  }
  return {};
}

Warning printing_warning(std::string_view printed) {
  std::string start;
  const auto lines = split(trim(printed), '\n');
  for (size_t i = 0; i < std::min<size_t>(lines.size(), 3); ++i)
    start += fmt::format("{}'{}'", i == 0 ? "" : ", ", one_line(lines[i], 80));
  return {
      "kernel-prints",
      fmt::format("The kernel calls printf, which its time includes. It began with {}.", start)};
}

std::vector<Warning> host_warnings(const HostFacts& host) {
  std::vector<Warning> warnings;
  if (!host.printed.empty()) warnings.push_back(printing_warning(host.printed));
  if (host.debug_build) {
    warnings.push_back(
        {"debug-host",
         "Embers itself is a debug build: host times are too long. Build it in Release."});
  }
  if (host.debugger) {
    warnings.push_back(
        {"debugger", "A debugger is attached, which can cost a factor of ten. Run without it."});
  }
  return warnings;
}

std::vector<Warning> setup_warnings(const Status& status, const HostFacts& host) {
  std::vector<Warning> warnings = driver_warnings(status.gl, status.devices);
  if (on_different_gpus(status.device(), status.gl)) {
    warnings.push_back(
        {"different-gpus",
         fmt::format("OpenGL runs on another GPU ({}), so each frame crosses between them.",
                     status.gl.renderer)});
  }
  const auto faster = std::ranges::find_if(status.devices, [](const DeviceFacts& device) {
    return device.type == DeviceType::gpu && !device.integrated;
  });
  if (status.device().integrated && faster != status.devices.end()) {
    warnings.push_back({"integrated-gpu",
                        fmt::format("This is the integrated GPU, and the machine also has {}. {}",
                                    faster->name, offload_advice(*faster, operating_system()))});
  }
  if (status.resolved.build == Build::debug) {
    warnings.push_back({"debug-kernel", "Debug kernels: unoptimised, with checks."});
  }
  append(warnings, host_warnings(host));
  const size_t size = status.resolved.local_size;
  const size_t multiple = status.limits.preferred_multiple;
  if (size != driver_local_size && size % multiple != 0) {
    warnings.push_back(
        {"local-size",
         fmt::format("Local size {} is not a multiple of the preferred {}.", size, multiple)});
  }
  return warnings;
}

std::vector<Warning> clock_warnings(const DeviceFacts& device,
                                    const std::optional<Ceilings>& ceilings, const Stats& kernel) {
  if (device.clock_scale > 0 && device.clock_scale != 1 &&
      (!ceilings || ceilings->clock_agrees())) {
    return {{"device-clock", fmt::format("The device's clock does not count nanoseconds, so its "
                                         "times are multiplied by {:.3g}.",
                                         device.clock_scale)}};
  }
  if (device.clock_scale == 0) {
    return {{"device-clock",
             "The device's clock is wrong, so the host times each kernel, with its launch."}};
  }
  if (ceilings && !ceilings->clock_agrees()) {
    return {{"device-clock", fmt::format("The device's clock gives {:.3g} times the host's for one "
                                         "long kernel: do not trust kernel times.",
                                         ceilings->clock_ratio)}};
  }
  std::vector<Warning> warnings;
  if (kernel.count > 0 && kernel.median < 10 * device.timer_resolution_ms) {
    warnings.push_back(
        {"timer-resolution",
         fmt::format("The kernel's time is near the timer's resolution of {}: give it more work.",
                     format_duration(device.timer_resolution_ms))});
  }
  if (ceilings && !ceilings->doubt.empty())
    warnings.push_back(
        {"busy-machine",
         fmt::format("The machine was too busy to measure its ceilings, which may be too low: {}.",
                     ceilings->doubt)});
  return warnings;
}

std::vector<Warning> timing_warnings(const Settings& settings, const Status& status,
                                     const History& history,
                                     const std::optional<Ceilings>& ceilings) {
  const Summary& summary = history.summary();
  const auto ms = [&](Timing timing) { return summary[timing].median; };
  std::vector<Warning> warnings =
      clock_warnings(status.device(), ceilings, summary[status.main_kernel()]);
  const bool impossible = ms(Timing::kernels) == 0 || ms(Timing::kernels) > 1.2 * ms(Timing::wait);
  if (summary[status.main_kernel()].count > 0 && impossible && status.device().clock_scale > 0 &&
      (!ceilings || ceilings->clock_agrees())) {
    warnings = {{"device-clock", fmt::format("The device's clock gives {} for kernels that the "
                                             "host waits {} for: do not trust kernel times.",
                                             format_duration(ms(Timing::kernels)),
                                             format_duration(ms(Timing::wait)))}};
  }
  if (settings.vsync)
    warnings.push_back(
        {"vsync",
         "Vsync is on, so the display may cap the frame rate. Compare frame work instead."});
  if (status.resolved.interop == Interop::copy &&
      ms(Timing::release) > std::min(1.0, ms(Timing::work) / 10)) {
    warnings.push_back(
        {"copy-path",
         fmt::format("The copy path spends {} a frame moving the output through the host.",
                     format_duration(ms(Timing::release)))});
  }
  if (const Trend& trend = history.trend(); drifts(trend)) {
    warnings.push_back(
        {"drift",
         fmt::format("The main kernel drifted from {} to {} with no change of "
                     "settings: clocks, heat, other programs or the view.",
                     format_duration(trend.early.median), format_duration(trend.late.median))});
  }
  return warnings;
}

}  // namespace embers
