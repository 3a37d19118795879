#pragma once

#include "demo/status/history.hpp"
#include "demo/status/status.hpp"
#include "measure/verdict/warnings.hpp"

namespace embers {

// The host's, and every setting that makes the figures unlike a release build's.
std::vector<Warning> setup_warnings(const Status& status, const HostFacts& host);

// The clock's, and whatever else the frames show to be capped or unsteady.
std::vector<Warning> timing_warnings(const Settings& settings, const Status& status,
                                     const History& history,
                                     const std::optional<Ceilings>& ceilings);

}  // namespace embers
