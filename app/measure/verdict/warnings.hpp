#pragma once

#include <span>
#include <vector>

#include "base/error.hpp"
#include "measure/device_facts.hpp"
#include "measure/stats.hpp"
#include "measure/verdict/kernel_verdict.hpp"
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

// A sweep and the evidence after it time one launch at two moments, between which the machine may
// change its pace. This brings the evidence to the sweep's pace, and warns if that is a long way.
std::vector<Warning> reconcile(Measurements& measured);

}  // namespace embers
