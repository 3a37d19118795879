#include "report/sweep_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "report/findings_report.hpp"
#include "report/markdown.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

std::string winner_sentence(const KernelSweep& sweep) {
  const Candidate* best = sweep.best();
  if (best == nullptr)
    return fmt::format("No local size of {} can be called the best.", sweep.kernel);
  std::vector<std::string> ties;
  for (const Candidate& candidate : sweep.candidates) {
    if (candidate.ties)
      ties.push_back(candidate.size.by_driver() ? "the driver's choice" : candidate.size.name());
  }
  std::string text = fmt::format("The best local size for {} is {}, at {}", sweep.kernel,
                                 best->size.name(), format_duration(best->result.ms.median));
  if (!ties.empty()) text += fmt::format(", level with {}", fmt::join(ties, ", "));
  if (const Candidate* driver = sweep.find({}); driver != nullptr && !driver->ties) {
    text += fmt::format("; the driver's choice takes {:.2f} times as long",
                        driver->result.ms.median / best->result.ms.median);
  }
  return text + ".";
}

}  // namespace

std::string sweep_markdown(const SweepOutcome& outcome) {
  const Findings& findings = outcome.findings;
  std::string text =
      fmt::format("{}: {}.\n", device_markdown(outcome.device), markdown_text(outcome.subject));
  for (const KernelSweep& sweep : findings.sweeps) text += sweep_markdown(sweep);
  for (const Evidence& evidence : findings.evidence) text += evidence_markdown(evidence);
  text += "\n";
  for (const KernelSweep& sweep : findings.sweeps)
    text += markdown_text(winner_sentence(sweep)) + "\n";
  if (!findings.evidence.empty())
    text += fmt::format("\n{}\n", markdown_text(findings.verdict.text()));
  return text + warnings_markdown(outcome.warnings);
}

Json sweep_report(const SweepOutcome& outcome) {
  const std::vector<KernelSweep>& sweeps = outcome.findings.sweeps;
  Json report = report_header(outcome.device);
  report.update(outcome.details);
  if (!sweeps.empty()) {
    report["kernel"] = sweeps.front().kernel;
    report.update(to_json(sweeps.front()));
    report.erase("name");
  }
  report["kernels"] = Json::array();
  for (size_t i = 1; i < sweeps.size(); ++i) report["kernels"].push_back(to_json(sweeps[i]));
  add_findings(report, outcome.findings);
  report["roofline"] = to_json(outcome.point);
  report["warnings"] = to_json(outcome.warnings);
  return report;
}

}  // namespace embers
