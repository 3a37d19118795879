#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/command_reports.hpp"
#include "report/markdown.hpp"
#include "report/measurements_report.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

std::string group_markdown(const LabGroup& group) {
  std::vector<Row> rows{{group.title, "median", "middle half", "rate", ""}};
  double longest_ms = 0;
  for (const LabVariant& variant : group.variants)
    longest_ms = std::max(longest_ms, variant.result.ms.median);
  for (size_t i = 0; i < group.variants.size(); ++i) {
    const Result& result = group.variants[i].result;
    Row& row = rows.emplace_back(result_row(result.name, result, 5));
    if (!result.timed()) continue;
    row[3] = variant_note(group, i);
    for (double ms = 0; group.shape != LabGroup::Shape::curves && ms < result.ms.median;
         ms += longest_ms / 19.5)
      row[4] += "█";
  }
  return table_of(rows, "lrrrl");
}

// An indented block, which no text inside it can close.
std::string code_block(std::string_view code) {
  std::string block = "\n    ";
  for (const char letter : trim(code)) block += letter == '\n' ? "\n    " : std::string(1, letter);
  return block + "\n";
}

std::string sources_markdown(const LabOutcome& outcome) {
  std::string text;
  std::map<std::string_view, std::string_view> shown;
  for (const LabGroup& group : outcome.groups) {
    for (const LabVariant& variant : group.variants) {
      const auto [first, fresh] = shown.emplace(variant.source, variant.result.name);
      text += fmt::format("\n**{}**: {}{}", variant.result.name, markdown_text(variant.about),
                          fresh ? "\n" + code_block(variant.source)
                                : fmt::format(" The source is that of {}.\n", first->second));
    }
  }
  return text + (outcome.compiled_code.empty() ? ""
                                               : fmt::format("\n{}\n{}", compiled_code_note,
                                                             code_block(outcome.compiled_code)));
}

}  // namespace

std::string lab_markdown(const DeviceFacts& device, const LabOutcome& outcome, bool with_sources) {
  std::string text = fmt::format("**{}**\n\n{}: {}.\n", markdown_text(outcome.lab->question),
                                 device_markdown(device), markdown_text(outcome.subject));
  for (const LabGroup& group : outcome.groups) text += group_markdown(group);
  text +=
      fmt::format("\n{}\n{}", markdown_text(outcome.finding), warnings_markdown(outcome.warnings));
  if (with_sources) return text + sources_markdown(outcome);
  return text + (outcome.compiled_code.empty()
                     ? ""
                     : "\n`--source` shows the kernels, and this driver's compiled code.\n");
}

Json lab_report(const DeviceFacts& device, const LabOutcome& outcome) {
  Json report = report_header(device);
  report["lab"] = outcome.lab->name;
  report["question"] = outcome.lab->question;
  report["subject"] = outcome.subject;
  if (outcome.lab->takes_picture) report["corners"] = outcome.corners.size();
  for (const LabGroup& group : outcome.groups) {
    for (const LabVariant& variant : group.variants) {
      Json entry =
          with_result({{"name", variant.result.name}, {"group", group.title}}, variant.result);
      entry["rate"] = variant.rate;
      entry["unit"] = group.unit;
      for (const auto& [key, count] : variant.counts) entry[key] = count;
      report["variants"].push_back(entry);
    }
  }
  report["finding"] = outcome.finding;
  report["warnings"] = to_json(outcome.warnings);
  return report;
}

}  // namespace embers
