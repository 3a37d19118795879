#pragma once

#include <span>
#include <vector>

#include "measure/history.hpp"
#include "measure/status.hpp"

namespace embers {

struct HostFacts {
  bool debug_build = false;
  bool debugger = false;
  std::string printed;  // by a scene's kernel
};

HostFacts current_host();

// What a machine's drivers keep from the user: software GL, or a GPU with no OpenCL driver.
std::vector<Warning> driver_warnings(const GlFacts& gl, std::span<const DeviceFacts> devices);

Warning printing_warning(std::string_view printed);
std::vector<Warning> host_warnings(const HostFacts& host);

// Those, and every setting that makes the figures unlike a release build's.
std::vector<Warning> setup_warnings(const Status& status, const HostFacts& host);

// Whether a kernel's time and the ceilings, by this device's clock, can be believed.
std::vector<Warning> clock_warnings(const DeviceFacts& device,
                                    const std::optional<Ceilings>& ceilings, const Stats& kernel);

// Those, and whatever else the frames show to be capped or unsteady.
std::vector<Warning> timing_warnings(const Settings& settings, const Status& status,
                                     const History& history,
                                     const std::optional<Ceilings>& ceilings);

}  // namespace embers
