#include "diagnose/explanation.hpp"

#include <fmt/ranges.h>

#include "core/numbers.hpp"

namespace embers {

std::string gain_text(const Finding& finding) {
  return fmt::format("{}{} faster without it ({} to {})", finding.is_safe ? "" : "up to ",
                     format_factor(finding.gain.factor()), format_duration(finding.gain.before_ms),
                     format_duration(finding.gain.after_ms));
}

std::string method_text(const Finding& finding) {
  std::vector<std::string> others(finding.other_places.size());
  std::ranges::transform(finding.other_places, others.begin(), &Place::name);
  return fmt::format(
      "Measured {}{}. {}", finding.experiment,
      others.empty() ? "" : fmt::format(", here and at {}", fmt::join(others, ", ")),
      finding.is_safe
          ? "The output stayed the same."
          : "That experiment changes the results, so it shows only what there is to gain.");
}

std::string health_text(const Explanation& explanation) {
  if (!explanation.evidence) return "It was not timed.";
  if (!explanation.verdict.advice.key.empty()) return "No single line was measured to slow it.";
  if (explanation.is_brief)
    return "It is too short for any cause to show. Try a larger global size.";
  if (explanation.counted == Counted::none)
    return "None of the causes that can be tried without counts slows it here.";
  if (std::ranges::any_of(explanation.patterns,
                          [](const Pattern& pattern) { return !pattern.gain; }))
    return "Nothing was measured to slow it on this device, but some patterns below were not timed "
           "here.";
  return explanation.errors.empty() && explanation.counted == Counted::whole &&
                 explanation.verdict.bound != Bound::latency &&
                 explanation.verdict.bound != Bound::unclear &&
                 explanation.evidence->work.lean == Work::Lean::none
             ? "It looks healthy: none of the causes that Embers knows slows it on this device."
             : "None of the causes that Embers knows slows it on this device.";
}

}  // namespace embers
