// What is done with the captured launches, once the program has ended.
#pragma once

#include <filesystem>

#include "kernel/fix/fix.hpp"
#include "kernel/job/job.hpp"
#include "measure/device/context.hpp"
#include "program/records/profile.hpp"

namespace embers {

struct Replay {
  Job job;
  Job::List results;  // NAME=FILE, with what each output held after the launch in the program
};

// It builds the kernel to learn its parameters. Throws Error with what is in the way.
Replay replay_of(const Capture& capture, const std::string& kernel, const ClContext& context);

// With its includes expanded, and options that hold in any folder.
Job::Unit unit_from(const Capture::Unit& unit, const std::string& name,
                    const std::filesystem::path& working_folder);

Job without_debug_options(Job job);

// Copies the job and its data into `folder`, for the user's eyes alone. It replaces no file.
std::filesystem::path keep_job(Job job, const std::filesystem::path& folder);

void remove_files(const Capture& capture);

// Whether the job writes what its launch wrote in the program.
Equality check_replay(const Device& device, const Replay& replay);

// What Embers does with the device once the program has ended: jobs, replays and `explain`.
struct FollowUp {
  std::filesystem::path capture_folder;  // empty keeps no jobs
  bool explains = true;
  bool measures = true;              // anything at all
  std::filesystem::path fix_folder;  // empty makes no fixes
  FixRequest fixing;
};

// Fills in the profile as it goes. What fails costs a warning, or one kernel's explanation.
void follow_up(const FollowUp& plan, Profile& profile, Monitor& monitor);

}  // namespace embers
