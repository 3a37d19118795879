#include "kernel/causes/cause.hpp"

#include "base/text.hpp"

namespace embers {

// NOLINTBEGIN(readability-redundant-declaration): only where the folder is read as one file
const Cause* uncoalesced_cause();
const Cause* bank_conflicts_cause();
const Cause* atomics_cause();
const Cause* divergence_cause();
const Cause* private_memory_cause();
const Cause* doubles_cause();
const Cause* slow_math_cause();
const Cause* repeated_loads_cause();
const Cause* global_accumulator_cause();
const Cause* spills_cause();
const Cause* idle_range_cause();
const Cause* many_launches_cause();
const Cause* little_work_cause();
const Cause* too_few_items_cause();
const Cause* global_size_cause();
const Cause* swapped_dimensions_cause();
const Cause* local_size_cause();
// NOLINTEND(readability-redundant-declaration)

namespace {

struct Removal {
  Gain gain;
  Alteration alteration;
  JobLaunch launch;
};

std::vector<Pattern*> lines_of(const Cause& cause, std::vector<Pattern>& patterns) {
  std::vector<Pattern*> lines;
  for (Pattern& pattern : patterns) {
    if (pattern.cause == &cause) lines.push_back(&pattern);
  }
  return lines;
}

std::optional<Removal> take_away(const LineCause& cause, Contest& contest,
                                 const std::vector<Pattern*>& lines) {
  std::vector<Site> sites;
  for (const Pattern* line : lines)
    sites.insert(sites.end(), line->sites.begin(), line->sites.end());
  std::optional<Removal> found;
  if (lines.empty()) return found;
  for (const Alteration& way : cause.alterations(contest, sites)) {
    if (found && (found->gain.is_clear || way.remedy.empty())) break;
    const std::optional<JobLaunch> launch = contest.build(contest.altered(way));
    const std::optional<Gain> gain = contest.gain(launch);
    if (!launch || !gain) continue;
    if (gain->is_clear && cause.wastes == Work::Lean::accesses && contest.does_less_work(*launch)) {
      contest.explanation.has_failed_experiment = true;
      continue;
    }
    found = Removal{contest.bounded(*gain, cause.least_ms(contest, sites, gain->before_ms)), way,
                    *launch};
  }
  return found;
}

// Lines may also cost only together, as the members of one struct do. Then all stay.
std::vector<Pattern*> guilty_lines(const LineCause& cause, Contest& contest,
                                   std::vector<Pattern*> lines) {
  constexpr size_t most_lines_apart = 4;
  std::multimap<double, Pattern*, std::greater<>> guilty;
  for (Pattern* line : std::span(lines).first(std::min(lines.size(), most_lines_apart))) {
    if (const auto alone = take_away(cause, contest, {line}); alone && alone->gain.factor() > 1.05)
      guilty.emplace(alone->gain.factor(), line);
  }
  if (!guilty.empty()) lines.clear();
  for (const auto& [gain, line] : guilty) lines.push_back(line);
  return lines;
}

void name_lines(Finding& finding, const std::vector<Pattern*>& lines) {
  std::tie(finding.place, finding.text, finding.remedy) =
      std::tie(lines[0]->place, lines[0]->text, lines[0]->remedy);
  finding.other_places.clear();
  for (const Pattern* line : std::span(lines).subspan(1)) {
    finding.other_places.push_back(line->place);
    if (finding.change.is_safe() && finding.remedy.find(line->remedy) == std::string::npos)
      finding.remedy += " " + line->remedy;
  }
}

}  // namespace

Causes built_in_causes() {
  static const std::array all{
      uncoalesced_cause(),   bank_conflicts_cause(), atomics_cause(),
      divergence_cause(),    private_memory_cause(), doubles_cause(),
      slow_math_cause(),     repeated_loads_cause(), global_accumulator_cause(),
      spills_cause(),        idle_range_cause(),     too_few_items_cause(),
      many_launches_cause(), global_size_cause(),    swapped_dimensions_cause(),
      local_size_cause(),    little_work_cause()};
  return all;
}

// The finding is listed as soon as there is one, in case the rest is interrupted.
void LineCause::measure(Contest& contest) const {
  std::vector<Pattern*> lines = lines_of(*this, contest.explanation.patterns);
  if (lines.empty() || (is_for_gpus && contest.study.on_cpu())) return;
  contest.study.monitor.begin_stage("Timing it without " + lower_case(title));
  const std::optional<Removal> all = take_away(*this, contest, lines);
  if (!all) return;
  for (Pattern* line : lines) line->gain = all->gain.factor();
  contest.remember(*this, all->alteration);
  if (!all->gain.is_clear) return;
  // What was measured to take half of the time outweighs the estimates.
  if (std::optional<Evidence>& evidence = contest.explanation.evidence;
      evidence && evidence->work.lean == Work::Lean::none && all->gain.factor() > 2) {
    evidence->work.lean = wastes;
    contest.explanation.verdict =
        judge_kernels({.ceilings = contest.ceilings, .evidence = {*evidence}});
  }
  const auto again = [this](Contest& other, const TimedChange& change) -> Rematch {
    const std::optional<Removal> there =
        take_away(*this, other, lines_of(*this, other.explanation.patterns));
    if (!there) return {};
    return {there->gain.factor(), change.is_safe() ? other.compare(there->launch) : change.output};
  };
  Finding& finding = contest.tell(*this, "", "", all->alteration.experiment,
                                  {.gain = all->gain, .again = again, .stands_if_wrong = true});
  name_lines(finding, lines);
  if (!all->alteration.remedy.empty()) finding.remedy = all->alteration.remedy;
  if (all->alteration.may_be_safe) {
    finding.change.output = {.text = "it was interrupted"};
    finding.change.output = contest.compare(all->launch);
  }
  // What was found safe is the change to every line.
  if (lines.size() > 1 && !rules.alters_all_lines && !finding.change.is_safe())
    lines = guilty_lines(*this, contest, lines);
  name_lines(finding, lines);
  if (!all->alteration.remedy.empty()) finding.remedy = all->alteration.remedy;
  finding.safe_remedy = safe_remedy(contest, lines[0]->sites);
}

}  // namespace embers
