#include <algorithm>

#include "base/numbers.hpp"
#include "base/system/system.hpp"
#include "demo/sharing/device_choice.hpp"
#include "demo/status/frame_verdict.hpp"

namespace embers {
namespace {

bool drifts(const Trend& trend) {
  constexpr size_t enough_frames = 50;
  const auto [fast, slow] =
      std::minmax(trend.early, trend.late,
                  [](const Stats& one, const Stats& other) { return one.median < other.median; });
  return fast.count >= enough_frames && slow.median > 1.25 * fast.median && slow.p25 > fast.p75;
}

}  // namespace

std::vector<Warning> setup_warnings(const Status& status, const HostFacts& host) {
  std::vector<Warning> warnings = driver_warnings(status.gl, status.devices);
  if (!status.gl.software && interop::is_another_gpu(status.device().traits(), status.gl)) {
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
    warnings.push_back({"debug-kernel", status.is_job
                                            ? "Debug kernels: unoptimised."
                                            : "Debug kernels: unoptimised, with checks."});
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
