#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "report/comparison.hpp"
#include "report/markdown.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

std::string comparison_markdown(const Arguments& arguments, const Comparison& comparison) {
  std::vector<Row> rows{{"timing", markdown_text(arguments.compared[0].string()),
                         markdown_text(arguments.compared[1].string()), "change", ""}};
  for (const ComparedTiming& timing : comparison.timings)
    rows.push_back({markdown_text(timing.name), format_duration(timing.before_ms),
                    format_duration(timing.after_ms), fmt::format("{:+.1f}%", timing.percent()),
                    std::string(name_of(timing.change))});
  std::string text(trim(table_of(rows, "lrrrl")));
  text += "\n";
  if (comparison.noisy)
    text += "\nTimings on a CPU vary between runs, so they must differ about twofold to count.\n";
  return text + warnings_markdown(comparison.warnings);
}

void read_compared(Arguments& arguments, Words files) {
  if (files.size() != 2)
    throw InputError("compare takes two reports or screenshots: embers compare BEFORE AFTER.");
  arguments.compared = {files[0], files[1]};
}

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

}  // namespace

const Subcommand compare_command{
    .name = "compare",
    .operands = "BEFORE AFTER",
    .help = "Compare two reports or screenshots",
    .run = run_compare,
    .examples = {{{"See what changed between two screenshots", "compare old.png new.png"},
                  {"Fail a CI job on a slowdown of over 10%",
                   "compare old.json new.json --fail-if-slower 10"}}},
    .options =
        {
            json_option,
            {"--fail-if-slower", "PERCENT",
             "Exit with 1 if the frame or a kernel is that much slower",
             [](Arguments& a, Text text) {
               a.fail_percent =
                   parse_real(text.ends_with('%') ? text.substr(0, text.size() - 1) : text, 0, 1e6);
             }},
        },
    .read_operands = read_compared};

}  // namespace embers
