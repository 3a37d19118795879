#include "labs/labs.hpp"

#include <array>
#include <vector>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/verdict/warnings.hpp"

namespace embers {
namespace {

// The time of the smallest command, if the lab's usual variant takes only a few times that.
std::optional<double> overhead_that_hides(const Lab& lab, Workbench& bench) {
  if (&lab == &enqueue_lab || (!bench.options.size && bench.options.picture.empty()))
    return std::nullopt;  // that lab is about it
  std::vector<double> times;
  for (const LabVariant& variant : bench.outcome.groups.front().variants) {
    if (variant.result.timed()) times.push_back(variant.result.ms.median);
  }
  const cl::Buffer word(bench.context.handle, CL_MEM_READ_WRITE, sizeof(cl_uint));
  const auto idle = [&] {
    return bench.host_ms([&] { bench.context.fill(word, cl_uint{0}, 0, sizeof(cl_uint)); });
  };
  const double idle_ms =
      measure({"an empty command", idle}, {.warm_up_ms = 2, .sampling_ms = 10}, bench.monitor)
          .median;
  return summarise(times).median < 3 * idle_ms ? std::optional(idle_ms) : std::nullopt;
}

}  // namespace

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
  if (finding.empty()) {
    outcome.finding = "Too few variants ran on this device for a finding.";
  } else if (const auto idle_ms = overhead_that_hides(lab, bench)) {
    outcome.finding = fmt::format(
        "This size is too small for a finding: a command that does nothing takes {} here, and "
        "these take little more. Give a larger --size.",
        format_duration(*idle_ms));
  } else {
    outcome.finding = finding;
  }
}

}  // namespace embers
