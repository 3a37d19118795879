#include "labs/labs.hpp"

#include <array>
#include <vector>

#include "core/text.hpp"
#include "diagnose/warnings.hpp"

namespace embers {

std::span<const Lab* const> all_labs() {
  static constexpr std::array table{&upload_lab, &image_read_lab, &launch_lab, &enqueue_lab,
                                    &corners_lab};
  return table;
}

const Lab& find_lab(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Lab* lab : all_labs()) {
    if (canonical_name(lab->info.name) == canonical_name(name)) return *lab;
    names.push_back(lab->info.name);
  }
  throw InputError("'{}' is not a lab. {}", one_line(name), suggest(name, names));
}

void run_lab(const Lab& lab, const ClContext& context, const LabOptions& options, Monitor& monitor,
             LabOutcome& outcome) {
  outcome = {.lab = &lab.info, .warnings = host_warnings(current_host())};
  append(outcome.warnings, clock_warnings(context.device.facts, {}, {}));
  monitor.begin_stage("Setting up");
  Workbench bench(context, options, monitor, outcome);
  const std::string finding(trim(lab.run(bench)));
  outcome.finding =
      finding.empty() ? "Too few variants ran on this device for a finding." : finding;
}

}  // namespace embers
