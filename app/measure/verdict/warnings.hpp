#pragma once

#include <span>
#include <vector>

#include "base/error.hpp"
#include "measure/device_facts.hpp"
#include "measure/stats.hpp"
#include "measure/work.hpp"

namespace embers {

struct HostFacts {
  bool debug_build = false;
  bool debugger = false;
  std::string printed;  // by a scene's kernel
};

HostFacts current_host();

Warning printing_warning(std::string_view printed);
std::vector<Warning> host_warnings(const HostFacts& host);

// Whether a kernel's time and the ceilings, by this device's clock, can be believed.
std::vector<Warning> clock_warnings(const DeviceFacts& device,
                                    const std::optional<Ceilings>& ceilings, const Stats& kernel);

}  // namespace embers
