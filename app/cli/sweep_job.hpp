// `embers sweep` on any kernel.
#pragma once

#include "cli/arguments.hpp"
#include "measure/device/device.hpp"
#include "report/sweep_report.hpp"

namespace embers {

// `outcome` grows as it goes.
void sweep_job(const Arguments& arguments, const Device& device, SweepOutcome& outcome,
               Monitor& monitor);

// Throws Error for what should end in exit status 1.
void require_sound_job(const Job& job, const SweepOutcome& outcome);

void save_job_if_asked(const Job& job, const std::filesystem::path& path);

}  // namespace embers
