// Each command's results, as Markdown and as a report.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "demo/settings/settings_fields.hpp"
#include "kernel/sweep/job_sweep.hpp"
#include "labs/outcome.hpp"
#include "measure/verdict/kernel_verdict.hpp"
#include "program/records/profile.hpp"

namespace embers {

// The results of `embers sweep`, as Markdown and as a report.
std::string sweep_markdown(const SweepOutcome& outcome);
Json sweep_report(const SweepOutcome& outcome);

// A lab's results, as Markdown and as a report.
std::string lab_markdown(const DeviceFacts& device, const LabOutcome& outcome, bool with_sources);
Json lab_report(const DeviceFacts& device, const LabOutcome& outcome);

Json profile_report(const Profile& profile);
std::string profile_markdown(const Profile& profile);

}  // namespace embers
