#include "kernel/explain/explanation.hpp"

#include "base/numbers.hpp"

namespace embers {

std::string health_text(const Explanation& explanation) {
  if (!explanation.evidence) return "It was not timed.";
  if (!explanation.is_finished) return "It was stopped before its experiments were done.";
  if (explanation.has_lost_findings)
    return "What helps this launch does not hold for its others in the run.";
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
                 explanation.verdict.bound != Bound::launch &&
                 explanation.evidence->work.lean == Work::Lean::none
             ? "It looks healthy: none of the causes that Embers knows slows it on this device."
             : "None of the causes that Embers knows slows it on this device.";
}

}  // namespace embers
