#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/command_reports.hpp"
#include "report/markdown.hpp"
#include "report/measurements_report.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

std::string winner_sentence(const KernelSweep& sweep) {
  constexpr size_t most_named = 4;
  const Candidate* best = sweep.best();
  const char* noun = sweep.is_tuned() ? "combination" : "local size";
  if (best == nullptr)
    return fmt::format("No {} of {} can be called the best.", noun, sweep.kernel);
  std::vector<std::string> ties;
  for (const Candidate& candidate : sweep.candidates) {
    if (candidate.ties)
      ties.push_back(candidate.name() == "driver" ? "the driver's choice" : candidate.name());
  }
  std::string text =
      fmt::format("The best {} for {} is {}, {} {}", noun, sweep.kernel, best->name(),
                  sweep.is_tuned() ? "which takes" : "at", format_duration(best->result.ms.median));
  if (ties.size() > most_named || (sweep.is_tuned() && !ties.empty())) {
    text += ", level with " + counted(ties.size(), "other");
  } else if (!ties.empty()) {
    text += fmt::format(", level with {}", fmt::join(ties, ", "));
  }
  if (const Candidate* driver = sweep.find({});
      driver != nullptr && !driver->ties && !sweep.is_tuned()) {
    const double ratio = driver->result.ms.median / best->result.ms.median;
    if (std::max(ratio, 1 / ratio) > 1.02)
      text += "; the driver's choice is " + format_change(ratio);
  }
  if (!sweep.check.empty() && sweep.candidates.size() > 1)
    text += ". Its output is the same " + sweep.check;
  if (sweep.untried > 0)
    text += fmt::format(". The search passed over {} combinations, which --exhaustive would try",
                        sweep.untried);
  return text + ".";
}

std::string race_markdown(const VersionRace& race) {
  if (!race.was_run())
    return race.old_sweep.candidates.empty()
               ? ""
               : fmt::format("\nThe old version, {}:\n{}", markdown_text(race.old_file),
                             sweep_markdown(race.old_sweep));
  const auto figure = [](const Candidate& best) {
    return fmt::format(
        "{} at {}", format_duration(best.result.ms.median),
        best.size.by_driver() ? "the driver's local size" : "local size " + best.size.name());
  };
  const std::string speed =
      race.change == Change::same
          ? (std::max(race.speedup(), 1 / race.speedup()) > 1.25
                 ? "The times are too short or too unsteady to rank it against"
                 : "It is a tie: the new version is level with")
          : fmt::format("The new version is {} than", format_change(1 / race.speedup()));
  const Equality& output = race.output;
  const char* verdict = output.is_same() ? "Its output is the same"
                                         : (output.differs() ? "But its output differs:"
                                                             : "But its output was not compared:");
  std::string figures = fmt::format("In one race the new one took {}, and the old one {}.",
                                    figure(race.new_best), figure(race.old_best));
  if (race.old_launch.size != race.old_best.size)
    figures += fmt::format(
        " As you launch it, the old one takes {}, and against that the new one is {}.",
        figure(race.old_launch),
        race.differs_from_launch ? format_change(1 / race.speedup_over_launch()) : "level");
  return fmt::format(
      "\n**{}** {}\n",
      markdown_text(fmt::format("{} {}. {} {}.", speed, race.old_file, verdict, output.text)),
      figures);
}

Json race_report(const VersionRace& race) {
  const auto side = [](const Candidate& best) {
    return with_result({{"local_size", to_json(best.size)}}, best.result);
  };
  Json entry = {{"file", race.old_file},
                {"speedup", nullptr},
                {"same_output", same_output_report(race.output)},
                {"not_compared", race.output.same_output() ? Json() : Json(race.output.text)},
                {"sweep", to_json(race.old_sweep)}};
  if (!race.was_run()) return entry;
  entry.update({{"speedup", race.speedup()},
                {"result", race.change == Change::same ? "tie" : name_of(race.change)},
                {"difference", race.output.differs() ? race.output.text : ""},
                {"speedup_as_launched", race.speedup_over_launch()},
                {"as_launched", side(race.old_launch)},
                {"old", side(race.old_best)},
                {"new", side(race.new_best)}});
  return entry;
}

}  // namespace

std::string sweep_markdown(const SweepOutcome& outcome) {
  const Measurements& measured = outcome.measured;
  std::string text =
      fmt::format("{}: {}.\n", device_markdown(outcome.device), markdown_text(outcome.subject));
  for (const KernelSweep& sweep : measured.sweeps) text += sweep_markdown(sweep);
  for (const Evidence& evidence : measured.evidence) text += evidence_markdown(evidence);
  text += "\n";
  for (const KernelSweep& sweep : measured.sweeps)
    text += markdown_text(winner_sentence(sweep)) + "\n";
  if (!measured.evidence.empty())
    text += fmt::format("\n{}\n", markdown_text(measured.verdict.text()));
  if (outcome.against) text += race_markdown(*outcome.against);
  return text + warnings_markdown(outcome.warnings);
}

Json sweep_report(const SweepOutcome& outcome) {
  const std::vector<KernelSweep>& sweeps = outcome.measured.sweeps;
  Json report = report_header(outcome.device);
  report.update(outcome.details);
  if (!sweeps.empty()) {
    report["kernel"] = sweeps.front().kernel;
    report.update(to_json(sweeps.front()));
    report.erase("name");
    for (const Evidence& evidence : outcome.measured.evidence) {
      if (evidence.kernel == sweeps.front().kernel)
        report["resources"] = to_json(evidence.resources);
    }
  }
  report["kernels"] = Json::array();
  for (size_t i = 1; i < sweeps.size(); ++i) report["kernels"].push_back(to_json(sweeps[i]));
  add_measurements(report, outcome.measured);
  report["roofline"] = to_json(outcome.point);
  if (outcome.against) report["against"] = race_report(*outcome.against);
  report["warnings"] = to_json(outcome.warnings);
  return report;
}

}  // namespace embers
