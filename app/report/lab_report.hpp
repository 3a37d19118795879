// A lab's results, as Markdown and as a report.
#pragma once

#include <string>

#include "demo/settings/settings_fields.hpp"
#include "labs/outcome.hpp"

namespace embers {

std::string lab_markdown(const DeviceFacts& device, const LabOutcome& outcome, bool with_sources);
Json lab_report(const DeviceFacts& device, const LabOutcome& outcome);

}  // namespace embers
