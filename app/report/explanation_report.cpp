#include "report/explanation_report.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/markdown.hpp"
#include "report/measurements_report.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

Json entry_at(std::string_view id, const Place& place, const std::string& text) {
  return {{"id", id},
          {"line", place.line > 0 ? Json(place.line) : Json()},
          {"file", place.line > 0 ? Json(place.file) : Json()},
          {"text", text}};
}

// Indented, it is code in Markdown and reads as it is on a terminal.
std::string quoted_line(std::string_view source) {
  source = trim(source);
  return source.empty() ? "" : fmt::format("    {}\n\n", valid_utf8(one_line(source, 160)));
}

std::string at_place(const Place& place) {
  return place.line > 0 ? " at " + markdown_text(place.name()) : "";
}

// One entry for each cause, in the words of its costliest line.
std::string other_patterns_markdown(const DeviceFacts& device, const Explanation& explanation) {
  constexpr size_t most_places = 6;
  std::string text;
  std::set<std::string_view> told;
  for (const Finding& finding : explanation.findings) told.insert(finding.id);
  for (const Pattern& pattern : explanation.patterns) {
    if (!told.insert(pattern.cause->id).second) continue;
    std::vector<std::string> others;
    for (const Pattern& other : explanation.patterns) {
      if (other.cause == pattern.cause && &other != &pattern && others.size() < most_places)
        others.push_back(other.place.name());
    }
    const bool is_hidden =
        explanation.together && std::ranges::count(explanation.together->causes, pattern.cause) > 0;
    const std::string advice =
        pattern.gain && device.type != DeviceType::cpu && !is_hidden ? "" : " " + pattern.remedy;
    const std::string also =
        others.empty() ? "" : fmt::format(" It is also at {}.", fmt::join(others, ", "));
    text += fmt::format("- {}{}. {} {}\n", pattern.cause->title, at_place(pattern.place),
                        markdown_text(fmt::format("{}{}{}", pattern.text, also, advice)),
                        is_hidden ? "It costs only once the others are gone."
                                  : (pattern.gain ? "Taking it away gained nothing clear here."
                                                  : "It was not timed."));
  }
  if (text.empty()) return "";
  return fmt::format("\n**{}**\n\n{}",
                     device.type == DeviceType::cpu ? "Counted, as what would cost on a GPU"
                                                    : "Counted, but not measured to cost",
                     text);
}

}  // namespace

Json finding_entry(const Finding& finding, std::string_view source) {
  if (finding.is_of_host())
    return {{"id", finding.id},
            {"text", finding.text},
            {"remedy", finding.remedy},
            {"count", finding.count},
            {"cost_ms", finding.cost_ms.value_or(0)},
            {"measured", finding.cost_ms.has_value()}};
  Json entry = entry_at(finding.id, finding.place, finding.text);
  entry.update({{"source", trim(source)},
                {"remedy", finding.remedy},
                {"gain", finding.factor()},
                {"before_ms", finding.change.gain.before_ms},
                {"after_ms", finding.change.gain.after_ms},
                {"method", method_text(finding)},
                {"same_output", same_output_report(finding.change.output)},
                {"safe_remedy", safe_remedy_text(finding)},
                {"other_lines", Json::array()}});
  if (const std::optional<RunSaving>& saving = finding.change.saving)
    entry["saved_ms"] = saving->ms;
  if (finding.safe_remedy && finding.safe_remedy->change.saving)
    entry["safe_saved_ms"] = finding.safe_remedy->change.saving->ms;
  for (const Place& place : finding.other_places)
    entry["other_lines"].push_back({{"file", place.file}, {"line", place.line}});
  return entry;
}

std::string finding_markdown(size_t number, const Finding& finding, std::string_view source) {
  const std::string safe = safe_remedy_text(finding);
  return fmt::format("\n**{}. {}{}: {}**\n\n{}{}\n\nTo mend it: {}\n{}", number, finding.title,
                     at_place(finding.place), gain_text(finding), quoted_line(source),
                     markdown_text(trim(finding.text + " " + method_text(finding))),
                     markdown_text(finding.remedy),
                     safe.empty() ? "" : fmt::format("\nA safe change: {}\n", markdown_text(safe)));
}

Json explanation_entry(const Explanation& explanation, const std::optional<Ceilings>& ceilings) {
  Json entry = {{"kernel", explanation.kernel},
                {"findings", Json::array()},
                {"patterns", Json::array()},
                {"errors", Json::array()},
                {"together", nullptr},
                {"counted", name_of(explanation.counted)},
                {"ms", nullptr},
                {"bytes", nullptr},
                {"flops", nullptr},
                {"verdict", nullptr},
                {"roofline", nullptr},
                {"resources",
                 to_json(explanation.evidence ? explanation.evidence->resources : std::nullopt)}};
  for (const Finding& finding : explanation.findings)
    entry["findings"].push_back(finding_entry(finding, explanation.source_at(finding.place)));
  for (const Pattern& pattern : explanation.patterns) {
    Json& own =
        entry["patterns"].emplace_back(entry_at(pattern.cause->id, pattern.place, pattern.text));
    own.update({{"remedy", pattern.remedy},
                {"share", pattern.share},
                {"gain", pattern.gain ? Json(*pattern.gain) : Json()}});
  }
  for (const KernelError& error : explanation.errors)
    entry["errors"].push_back(entry_at(error.id, error.place, error.text));
  if (const std::optional<Together>& together = explanation.together) {
    entry["together"] = {{"ids", Json::array()},
                         {"gain", together->gain.factor()},
                         {"before_ms", together->gain.before_ms},
                         {"after_ms", together->gain.after_ms}};
    for (const CauseInfo* cause : together->causes) entry["together"]["ids"].push_back(cause->id);
  }
  if (!explanation.evidence || !ceilings) return entry;
  const Evidence& evidence = *explanation.evidence;
  entry.update(
      {{"ms", to_json(evidence.whole)},
       {"verdict", to_json(explanation.verdict)},
       {"roofline", to_json(roofline_point(evidence.work, evidence.whole.median, *ceilings))}});
  if (evidence.work.bytes) entry["bytes"] = *evidence.work.bytes;
  if (evidence.work.flops) entry["flops"] = *evidence.work.flops;
  return entry;
}

Json explanation_report(const DeviceFacts& device, std::span<const Explanation> explanations,
                        const std::optional<Ceilings>& ceilings) {
  Json report = report_header(device);
  report.update(
      explanation_entry(explanations.empty() ? Explanation() : explanations.front(), ceilings));
  report["kernels"] = Json::array();
  for (size_t i = 1; i < explanations.size(); ++i)
    report["kernels"].push_back(explanation_entry(explanations[i], ceilings));
  report["ceilings"] = ceilings ? to_json(*ceilings) : Json();
  return report;
}

std::string kernel_markdown(const DeviceFacts& device, const Explanation& explanation) {
  std::string text = fmt::format(
      "\n**{}**, {}{}.\n", markdown_text(explanation.kernel), explanation.launch,
      explanation.evidence ? ": " + format_duration(explanation.evidence->whole.median) : "");
  for (const KernelError& error : explanation.errors)
    text += fmt::format("\n**Error: {}{}**\n\n{}{}\n", error.id, at_place(error.place),
                        quoted_line(explanation.source_at(error.place)), markdown_text(error.text));
  for (size_t i = 0; i < explanation.findings.size(); ++i)
    text += finding_markdown(i + 1, explanation.findings[i],
                             explanation.source_at(explanation.findings[i].place));
  if (explanation.findings.empty()) text += fmt::format("\n{}\n", health_text(explanation));
  if (explanation.together) text += fmt::format("\n{}\n", together_text(explanation));
  if (explanation.evidence)
    text += fmt::format("\n{}\n", markdown_text(explanation.verdict.text())) +
            resources_markdown(*explanation.evidence);
  return text + other_patterns_markdown(device, explanation);
}

std::string explanation_markdown(const DeviceFacts& device,
                                 std::span<const Explanation> explanations) {
  std::string text = device_markdown(device) + ".\n";
  for (const Explanation& explanation : explanations) text += kernel_markdown(device, explanation);
  return text;
}

}  // namespace embers
