#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "demo/settings/settings_file.hpp"
#include "report/comparison.hpp"
#include "report/markdown.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

std::string comparison_markdown(const Arguments& arguments, const Comparison& comparison) {
  std::string text = fmt::format("| timing | {} | {} | change | |\n|---|--:|--:|--:|---|\n",
                                 markdown_text(arguments.compared[0].string()),
                                 markdown_text(arguments.compared[1].string()));
  for (const ComparedTiming& timing : comparison.timings) {
    text += fmt::format("| {} | {} | {} | {:+.1f}% | {} |\n", markdown_text(timing.name),
                        format_duration(timing.before_ms), format_duration(timing.after_ms),
                        timing.percent(), name_of(timing.change));
  }
  if (comparison.noisy)
    text += "\nTimings on a CPU vary between runs, so they must differ about twofold to count.\n";
  return text + warnings_markdown(comparison.warnings);
}

}  // namespace

void run_compare(const Arguments& arguments) {
  const Json before = load_report(arguments.compared[0]);
  const Json after = load_report(arguments.compared[1]);
  const Comparison comparison = compare_reports(before, after);

  Json report = {
      {"format", report_format}, {"version", version()}, {"device", after.value("device", Json())}};
  std::vector<std::string> slower;
  for (const ComparedTiming& timing : comparison.timings) {
    report["timings"].push_back({{"name", timing.name},
                                 {"before_ms", timing.before_ms},
                                 {"after_ms", timing.after_ms},
                                 {"percent", timing.percent()},
                                 {"result", name_of(timing.change)}});
    if (timing.gates && timing.change == Change::slower &&
        timing.percent() > arguments.fail_percent.value_or(HUGE_VAL)) {
      slower.push_back(fmt::format("{} by {:.0f}%", timing.name, timing.percent()));
    }
  }
  report["warnings"] = to_json(comparison.warnings);
  publish(arguments, report, comparison_markdown(arguments, comparison));
  if (slower.empty() && arguments.fail_percent && comparison.too_brief) {
    throw InputError("--fail-if-slower cannot judge so few samples. Run at least 10 frames.");
  }
  if (!slower.empty())
    throw Error("slower by more than {}%: {}.", *arguments.fail_percent, fmt::join(slower, ", "));
}

}  // namespace embers
