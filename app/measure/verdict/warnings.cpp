#include "measure/verdict/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "base/system/standard_output.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace embers {
HostFacts current_host() { return {host_is_debug_build(), debugger_attached(), diverted_text()}; }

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

}  // namespace embers
