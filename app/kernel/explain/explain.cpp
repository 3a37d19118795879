#include "kernel/explain/explain.hpp"

#include <future>

#include "kernel/causes/launch_causes.hpp"
#include "kernel/causes/line_causes.hpp"
#include "kernel/causes/spill_cause.hpp"
#include "kernel/sweep/local_sizes.hpp"
#include "measure/device/ceilings.hpp"

namespace embers {
namespace {

// Whole files, of those that the user wrote or that take a part of the time.
std::vector<CostedLine> costed_lines(const SourceText& text, const std::map<Place, double>& shares,
                                     const Explanation& explanation,
                                     const std::string& users_file) {
  std::map<std::string, double> files{{users_file, 2}};
  for (const auto& [place, share] : shares) files[place.file] += share;
  for (const Pattern& pattern : explanation.patterns) files[pattern.place.file] += 0.05;
  for (const KernelError& error : explanation.errors) files[error.place.file] += 0.05;
  std::map<Place, CostedLine> unique;
  for (CostedLine line : text.lines) {
    if (line.place.file.empty() || files[line.place.file] < 0.05) continue;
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
    if (!census.leaves_memory())
      explanation.warnings.push_back(
          {"not-counted",
           "Nothing was counted, so uncoalesced access, bank conflicts, divergence, private "
           "arrays, repeated loads, races and accesses out of range were not looked for. " +
               census.obstacle});
    return;
  }
  explanation.counted = census.counts.is_partial ? Counted::partial : Counted::whole;
  if (!census.counts.is_partial &&
      std::ranges::none_of(census.counts.sites, [](const Site& site) { return site.sectors > 0; }))
    explanation.warnings.push_back(
        {"idle-groups",
         "The work-groups that were counted touch no buffer, so most of the range may do nothing. "
         "Check the counts among the arguments."});
  if (census.counts.is_partial && !census.leaves_memory())
    explanation.warnings.push_back(
        {"partial-count",
         explanation.kernel +
             " is too long for the simulator, so the count is partial. Its patterns are those of "
             "the start of each work-item, and its bytes and flops are estimates."});
}

// As a sweep would, with that size as its winner.
void judge_with_best_size(Study& study, const Ceilings& ceilings, Explanation& explanation) {
  const auto sized = std::ranges::find(explanation.findings, Cause::local_size, &Finding::cause);
  if (sized == explanation.findings.end() || !explanation.evidence) return;
  Evidence& evidence = *explanation.evidence;
  evidence.rival_size = sized->change.size;
  evidence.rival = scaled(evidence.whole, 1 / sized->factor());
  sized->change.gain = {evidence.whole.median, evidence.rival.median,
                        true};  // one launch has one time
  weigh_rival(evidence, study.resources({0, evidence.rival_size}));
  if (const std::optional<Slowdown>& reason = evidence.slowed_by)
    sized->text = fmt::format("Local size {} is slowed by {}. {}", evidence.local_size.name(),
                              title_of(reason->handicap), reason->text);
  explanation.verdict = judge_kernels({.ceilings = ceilings, .evidence = {evidence}});
}

}  // namespace

void explain_job(const Device& device, const Job& job, std::optional<Ceilings>& ceilings,
                 Monitor& monitor, Explanation& explanation) {
  Study study(device, job, {}, monitor);
  monitor.begin_stage("Building " + job.kernel->name());
  const KernelFacts facts = monitor.make_aside([&] { return study.worker.describe({}); });
  const LocalSize size = own_size(job, {}, facts).value_or(LocalSize());
  const LocalSize usual = simulated_size(job, size, facts, device.facts);
  if (explanation.kernel.empty()) explanation.kernel = facts.entry;
  explanation.launch =
      fmt::format("global size {}, {}, {} build", job.global_size().name(),
                  size.by_driver() ? "the driver's local size" : "local size " + size.name(),
                  name_of(job.build));
  append(explanation.warnings, facts.warnings);

  // The simulator costs a GPU's ceilings nothing, but would spoil a CPU's.
  auto counting = std::async(study.on_cpu() ? std::launch::deferred : std::launch::async, [&] {
    return take_census(study, {0, usual}, facts);
  });
  if (!ceilings) ceilings = measure_ceilings(ClContext(device), monitor);
  monitor.begin_stage("Counting in Oclgrind");
  const Census census = monitor.make_aside([&] { return counting.get(); });
  tell_of_census(census, explanation);
  const SourceText text(job.kernel->source);
  const Suspects suspects = census.leaves_memory() ? Suspects() : census.suspects;
  explanation.patterns = suspects.patterns;
  explanation.lines = costed_lines(text, suspects.line_shares, explanation, job.kernel->name());
  if (census.leaves_memory()) return;

  monitor.begin_stage("Running " + facts.entry);
  monitor.aside([&] { study.take_reference({0, size}); });
  append(explanation.warnings, std::exchange(study.warnings, {}));
  Trials trials(study, facts, census, *ceilings);
  explanation.evidence = study.examine({0, size}, size, facts, trials.work, false);
  explanation.evidence->kernel = explanation.kernel;
  const Resources resources = explanation.evidence->resources.value_or(Resources());
  explanation.is_brief = explanation.evidence->whole.median < 2 * ceilings->launch_us / 1000;
  explanation.verdict = judge_kernels({.ceilings = ceilings, .evidence = {*explanation.evidence}});

  std::vector<Pattern> seen =
      census.counts.items == 0 ? patterns_in_source(text, facts.entry) : std::vector<Pattern>();
  const auto close = [&] {
    append(explanation.warnings, study.warnings);
    std::ranges::stable_sort(explanation.findings, std::greater(), &Finding::factor);
  };
  try {
    measure_patterns(trials, text, seen.empty() ? explanation.patterns : seen,
                     explanation.findings);
    measure_spills(trials, resources, explanation);
    measure_launch(trials, text, usual, explanation.patterns, explanation.findings);
    judge_with_best_size(study, *ceilings, explanation);
  } catch (const Cancelled&) {
    close();
    throw;
  }
  close();
  explanation.is_finished = true;
}

std::vector<Retrial> retry_changes(const Device& device, const Job& job, const Ceilings& ceilings,
                                   std::span<const std::pair<Cause, TimedChange*>> changes,
                                   Monitor& monitor) {
  Study study(device, job, {}, monitor);
  const KernelFacts facts = study.worker.describe({});
  const LocalSize size = own_size(job, {}, facts).value_or(LocalSize());
  const LocalSize usual = simulated_size(job, size, facts, device.facts);
  const Census census = take_census(study, {0, usual}, facts);
  if (census.leaves_memory()) throw Error("it leaves its memory.");
  study.take_reference({0, size});
  Trials trials(study, facts, census, ceilings);
  const SourceText text(job.kernel->source);
  const std::vector<Pattern> patterns =
      census.counts.items == 0 ? patterns_in_source(text, facts.entry) : census.suspects.patterns;
  std::vector<Retrial> found;
  for (const auto& [cause, change] : changes) {
    const bool is_in_source =
        change->kind == TimedChange::Kind::lines || change->kind == TimedChange::Kind::fast_maths;
    if (change->kind == TimedChange::Kind::registers) {
      found.push_back(retry_spills(trials, *change));
      continue;
    }
    found.push_back(is_in_source ? retry_lines(trials, text, patterns, cause, *change)
                                 : retry_launch(trials, text, usual, *change));
  }
  return found;
}

}  // namespace embers
