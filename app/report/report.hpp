// The JSON that commands write and screenshots carry. Its keys are a promise to scripts.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "demo/settings/settings_fields.hpp"
#include "demo/status/history.hpp"
#include "demo/status/status.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

Json to_json(const Stats& stats);
Json to_json(const DeviceFacts& device);
Json to_json(const GlFacts& gl);
Json to_json(const Resolved& resolved);
Json to_json(const Summary& summary);
Json to_json(const Coverage& coverage);
Json to_json(const std::vector<PathStatus>& paths);
Json to_json(const std::vector<Reading>& readings);
Json to_json(const std::vector<Warning>& warnings);

// Its name, never its path; null for the scene's own.
Json to_json(const std::shared_ptr<const KernelFile>& file);

// The keys that every report has.
Json report_header(const DeviceFacts& device);

Json run_report(const Settings& settings, const Status& status, const History& history,
                const Measurements& measured, uint64_t frames);

}  // namespace embers
