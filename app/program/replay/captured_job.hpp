// From a launch that the layer captured to a job.
#pragma once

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

Job without_debug_options(Job job);

// Copies the job and its data into `folder`, for the user's eyes alone. It replaces no file.
std::filesystem::path keep_job(Job job, const std::filesystem::path& folder);

void remove_files(const Capture& capture);

}  // namespace embers
