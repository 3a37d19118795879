// The results of experiments, as they stand in reports.
#pragma once

#include <optional>

#include "demo/settings/settings_fields.hpp"
#include "measure/verdict/equality.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

Json to_json(LocalSize size);
Json to_json(const Ceilings& ceilings);
Json to_json(const std::optional<Resources>& resources);
Json to_json(const Evidence& evidence);
Json to_json(const Verdict& verdict);
Json to_json(const std::optional<RooflinePoint>& point);

// `status`, `reason` and `ms`, added to `entry`.
Json with_result(Json entry, const Result& result);

// true, false, or null where the outputs were not compared.
Json same_output_report(const Equality& equality);

// `name`, `ms` of the winner, `candidates`, `best`, `ties` and `preferred_multiple`.
Json to_json(const KernelSweep& sweep);

// `ceilings`, `verdict`, `evidence`, `other_evidence` and `remedies`; null if not measured.
void add_measurements(Json& report, const Measurements& measured);

}  // namespace embers
