#include "measure/verdict/finding.hpp"

#include <fmt/ranges.h>

#include "base/numbers.hpp"

namespace embers {
namespace {

std::string saving_text(const TimedChange& change) {
  if (!change.saving) return "";
  const RunSaving& saving = *change.saving;
  const char* bound = change.is_safe() ? "" : "about ";
  const std::string method = saving.launches == 1
                                 ? ""
                                 : fmt::format(
                                       " Its launches differ, so this was timed on {} of them, "
                                       "each weighed by the time that it stands for.",
                                       saving.launches);
  return fmt::format(" Over this run it would save {}{}.{}", bound, format_duration(saving.ms),
                     method);
}

}  // namespace

std::string gain_text(const Finding& finding) {
  if (finding.is_of_host())
    return finding.cost_ms
               ? fmt::format("costs {}, {} of the run", format_duration(*finding.cost_ms),
                             format_share(*finding.cost_ms, finding.run_ms))
               : "its cost could not be measured";
  const TimedChange& change = finding.change;
  return fmt::format(
      "{} faster {} ({} to {}{})", format_factor(finding.factor()),
      change.is_safe() ? "without it" : "in an experiment without it",
      format_duration(change.gain.before_ms), format_duration(change.gain.after_ms),
      change.saving && change.saving->launches > 1 ? ", in the mean of its launches" : "");
}

std::string method_text(const Finding& finding) {
  if (finding.is_of_host()) return "";
  std::vector<std::string> others(finding.other_places.size());
  std::ranges::transform(finding.other_places, others.begin(), &Place::name);
  const Equality& output = finding.change.output;
  const std::string result =
      output.is_same() ? fmt::format("The output stayed the same {}.", output.text)
      : output.differs()
          ? "That experiment changes the results, so a real remedy may gain more or less."
          : fmt::format(
                "A real remedy may gain more or less, as the output could not be compared: {}.",
                output.text);
  return fmt::format("Measured {}{}. {}{}", finding.experiment,
                     others.empty() ? "" : fmt::format(", here and at {}", fmt::join(others, ", ")),
                     result, saving_text(finding.change));
}

std::string safe_remedy_text(const Finding& finding) {
  if (!finding.safe_remedy) return "";
  const auto& [text, change] = *finding.safe_remedy;
  return fmt::format("{} That gave the same output, {} faster.{}", text,
                     format_factor(change.gain.factor()), saving_text(change));
}

}  // namespace embers
