// The results of `embers sweep`, as Markdown and as a report.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "demo/settings/settings_fields.hpp"
#include "kernel/sweep/version_race.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

struct SweepOutcome {
  DeviceFacts device;
  std::string subject;    // what was swept, in words
  Json details;           // the same, as keys of the report
  Measurements measured;  // the slowest kernel's sweep comes first
  std::optional<RooflinePoint> point;
  std::optional<VersionRace> against;
  std::vector<Warning> warnings;
};

std::string sweep_markdown(const SweepOutcome& outcome);
Json sweep_report(const SweepOutcome& outcome);

}  // namespace embers
