// Hands back a faster kernel: rewrites that are legal, raced on the device, and then checked.
#pragma once

#include "kernel/fix/fix_outcome.hpp"
#include "measure/device/device.hpp"

namespace embers {

struct FixRequest {
  std::optional<double> seconds;  // for the search
  bool is_exact = false;
  bool is_lossy = false;
  bool keeps_launch = false;
  std::set<std::string> files;  // the names of those that it may edit; empty for all
};

// `outcome` grows as it goes. After Ctrl-C it checks the best so far, and then throws Cancelled.
// Throws Loss if the kernel itself does not run.
void fix_job(const Device& device, const Job& job, const FixRequest& request, Monitor& monitor,
             FixOutcome& outcome);

// Another launch of the same kernel, with the fix; empty if the fix's assumptions do not hold for
// it.
std::optional<Job> with_fix(const Device& device, const Job& job, const Fix& fix);

}  // namespace embers
