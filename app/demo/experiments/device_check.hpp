#pragma once

#include <string>
#include <vector>

#include "measure/device/device.hpp"
#include "measure/monitor.hpp"
#include "measure/runner.hpp"

namespace embers {

struct CheckResult {
  std::string name;
  CaseStatus status = CaseStatus::ok;
  std::string detail;
};

// One frame of each scene, in each way that it may be launched, against its reference. Only
// Cancelled is thrown.
std::vector<CheckResult> check_device(const Device& device, Monitor& monitor);

}  // namespace embers
