#include "kernel/explain/explain.hpp"

#include "kernel/causes/cause.hpp"
#include "kernel/sweep/study.hpp"
#include "measure/device/ceilings.hpp"

namespace embers {
namespace {

// Whole files, of those that the user wrote or that take a part of the time.
std::vector<CostedLine> costed_lines(const KernelFile& kernel,
                                     const std::map<Place, double>& shares,
                                     const Explanation& explanation) {
  std::map<std::string, double> files{{kernel.name(), 2}};
  for (const auto& [place, share] : shares) files[place.file] += share;
  for (const Pattern& pattern : explanation.patterns) files[pattern.place.file] += 0.05;
  for (const KernelError& error : explanation.errors) files[error.place.file] += 0.05;
  std::map<Place, CostedLine> unique;
  for (const SourceLine& own : source_lines(kernel.source)) {
    CostedLine line{{std::filesystem::path(own.file).filename().string(), own.line},
                    std::string(own.text)};
    if (own.is_mark || line.place.file.empty() || files[line.place.file] < 0.05) continue;
    if (const auto share = shares.find(line.place); share != shares.end())
      line.share = share->second;
    unique.try_emplace(line.place, std::move(line));
  }
  std::vector<CostedLine> lines;
  lines.reserve(unique.size());
  for (auto& [place, line] : unique) lines.push_back(std::move(line));
  std::ranges::stable_sort(lines, std::greater(),
                           [&](const CostedLine& line) { return files[line.place.file]; });
  return lines;
}

void tell_of_census(const Census& census, Explanation& explanation) {
  explanation.errors = census.errors;
  if (census.counts.items == 0) {
    explanation.warnings.push_back(
        {"not-counted",
         "Nothing was counted, so only the launch was tried, and no line was examined for a cause, "
         "a race or an access out of range: " +
             census.obstacle});
    return;
  }
  explanation.counted = census.counts.is_partial ? Counted::partial : Counted::whole;
  append(explanation.warnings, unchecked_warnings(census.unchecked));
  if (!census.counts.is_partial && census.counts.busy_items < census.counts.items / 1000 &&
      census.counts.moved_bytes < census.counts.items / 100)
    explanation.warnings.push_back(
        {"idle-groups",
         "Nearly all of its work-items touch no buffer. Check the counts among the arguments."});
  if (census.counts.is_partial && !census.leaves_memory())
    explanation.warnings.push_back(
        {"partial-count",
         explanation.kernel +
             " has loops too long to count to their end. Only their first turns were counted and "
             "checked, so its bytes and flops are lower bounds."});
}

// A waste that was counted, but whose removal gained nothing, does not bound the kernel.
void drop_idle_lean(Explanation& explanation, const Ceilings& ceilings) {
  Work::Lean& lean = explanation.evidence.value().work.lean;
  const auto may_cost = [&](const Pattern& pattern) {
    return pattern.cause->wastes == lean && pattern.gain.value_or(2) > 1.2;
  };
  if (lean == Work::Lean::none || lean == Work::Lean::few_items || explanation.together ||
      std::ranges::any_of(explanation.patterns, may_cost))
    return;
  lean = Work::Lean::none;
  explanation.verdict = judge_kernels({.ceilings = ceilings, .evidence = {*explanation.evidence}});
}

}  // namespace

void explain_job(const Device& device, const Job& job, std::optional<Ceilings>& ceilings,
                 Monitor& monitor, Explanation& explanation, Causes causes) {
  Study study(device, job, {}, monitor);
  monitor.begin_stage("Building " + job.kernel->name());
  const KernelFacts facts = monitor.make_aside([&] { return study.worker.describe({}); });
  const LocalSize size = own_size(job, {}, facts).value_or(LocalSize());
  const LocalSize usual = named_size(job, size, facts, device.facts);
  if (explanation.kernel.empty()) explanation.kernel = facts.entry;
  explanation.launch =
      fmt::format("global size {}, {}, {} build", job.global_size().name(),
                  size.by_driver() ? "the driver's local size" : "local size " + size.name(),
                  name_of(job.build));
  append(explanation.warnings, facts.warnings);

  if (!ceilings) ceilings = measure_ceilings(ClContext(device), monitor);
  monitor.begin_stage("Counting what it does");
  const Census census = monitor.make_aside([&] {
    return take_census(study, {0, usual}, facts, causes);
  });
  tell_of_census(census, explanation);

  const Suspects suspects = census.leaves_memory() ? Suspects() : census.suspects;
  explanation.patterns = suspects.patterns;
  explanation.lines = costed_lines(*job.kernel, suspects.line_shares, explanation);
  if (census.leaves_memory()) return;

  monitor.begin_stage("Running " + facts.entry);
  monitor.aside([&] { study.take_reference({0, size}); });
  append(explanation.warnings, std::exchange(study.warnings, {}));
  Contest contest(study, facts, census, usual, *ceilings, explanation, causes);
  explanation.evidence = study.examine({0, size}, size, facts, contest.work, false);
  explanation.evidence->kernel = explanation.kernel;

  explanation.is_brief = explanation.evidence->whole.median < 2 * ceilings->launch_us / 1000;
  explanation.verdict = judge_kernels({.ceilings = ceilings, .evidence = {*explanation.evidence}});

  const auto close = [&] {
    append(explanation.warnings, study.warnings);
    std::ranges::stable_sort(explanation.findings, std::greater(), &Finding::factor);
  };
  try {
    for (const Cause* cause : causes) cause->measure(contest);
    contest.try_together();
    drop_idle_lean(explanation, *ceilings);
  } catch (const Cancelled&) {
    close();
    throw;
  }
  close();
  explanation.is_finished = true;
}

std::vector<Rematch> retry_changes(const Device& device, const Job& job, const Ceilings& ceilings,
                                   std::span<const TimedChange* const> changes, Monitor& monitor) {
  Study study(device, job, {}, monitor);
  const KernelFacts facts = study.worker.describe({});
  const LocalSize size = own_size(job, {}, facts).value_or(LocalSize());
  const LocalSize usual = named_size(job, size, facts, device.facts);
  const Census census = take_census(study, {0, usual}, facts);
  if (census.leaves_memory()) throw Error("it leaves its memory.");
  study.take_reference({0, size});
  Explanation blank{.patterns = census.suspects.patterns};
  Contest contest(study, facts, census, usual, ceilings, blank, built_in_causes());
  std::vector<Rematch> found;
  for (const TimedChange* change : changes) found.push_back(change->again(contest, *change));
  return found;
}

std::string together_text(const Explanation& explanation) {
  if (!explanation.together) return "";
  const auto& [causes, gain] = *explanation.together;
  std::vector<std::string> titles;
  titles.reserve(causes.size());
  for (const CauseInfo* cause : causes) titles.push_back(lower_case(cause->title));
  return fmt::format(
      "One cause hides another. In an experiment without all of these at once, it was {} faster "
      "({} to {}): {}.",
      format_factor(gain.factor()), format_duration(gain.before_ms), format_duration(gain.after_ms),
      fmt::join(titles, "; "));
}

std::string health_text(const Explanation& explanation) {
  if (!explanation.evidence) return "It was not timed.";
  if (!explanation.is_finished) return "It was stopped before its experiments were done.";
  if (explanation.has_lost_findings)
    return "What helps this launch does not hold for its others in the run.";
  if (!explanation.verdict.advice.key.empty()) return "No single line was measured to slow it.";
  if (explanation.is_brief)
    return "It takes little longer than any launch does, so no cause in it could show.";
  if (explanation.together) return "No cause slows it alone.";
  if (explanation.has_failed_experiment)
    return "Nothing was measured to slow it, but an experiment failed.";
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
