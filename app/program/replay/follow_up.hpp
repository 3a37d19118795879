// What Embers does with the device once the program has ended: jobs, replays and `explain`.
#pragma once

#include <filesystem>

#include "measure/monitor.hpp"
#include "program/records/profile.hpp"

namespace embers {

struct FollowUp {
  std::filesystem::path capture_folder;  // empty keeps no jobs
  bool explains = true;
  bool measures = true;  // anything at all
};

// Fills in the profile as it goes. What fails costs a warning, or one kernel's explanation.
void follow_up(const FollowUp& plan, Profile& profile, Monitor& monitor);

}  // namespace embers
