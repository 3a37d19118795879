#include "kernel/causes/line_causes.hpp"

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

constexpr size_t most_lines_apart = 4;
constexpr double own_gain = 1.05;  // at which a line shares the blame

struct Removal {
  Gain gain;
  Alteration alteration;
  JobLaunch launch;
};

// These experiments take away traffic too, which no remedy could. That of divergence may also gain
// more than the idle lanes account for.
double least_ms(const Trials& trials, Cause cause, const std::vector<Site>& sites,
                double before_ms) {
  if (cause == Cause::repeated_loads) return trials.memory_ms();
  if (cause != Cause::divergence) return 0;
  double idle_flops = 0;
  for (const Site& site : sites)
    idle_flops += site.idle_slots * 2 * static_cast<double>(trials.warp.lanes) * trials.scale;
  const double idle_ms = idle_flops / trials.ceilings.gflops / 1e6;
  return trials.is_partial ? trials.memory_ms()
                           : std::max(trials.memory_ms(), before_ms - 6 * idle_ms);
}

std::optional<JobLaunch> with_fast_maths(Trials& trials) {
  Job relaxed = trials.job;
  relaxed.build_options += " -cl-fast-relaxed-math";
  return trials.build(relaxed);
}

class LineCause {
 public:
  LineCause(Trials& trials, const SourceText& text, std::vector<Pattern*> lines)
      : trials_(trials), text_(text), lines_(std::move(lines)), cause_(lines_.front()->cause) {}

  // The finding is listed as soon as there is one, in case the rest is interrupted.
  void measure(std::vector<Finding>& findings) {
    const std::optional<Removal> all = remove(lines_);
    if (!all) return;
    for (Pattern* line : lines_) line->gain = all->gain.factor();
    if (!all->gain.is_clear) return;
    Finding& finding = findings.emplace_back();
    finding.cause = cause_;
    finding.change.gain = all->gain;
    finding.experiment = all->alteration.experiment;
    describe_lines(finding);
    if (all->alteration.may_be_safe) {
      finding.change.output = {.text = "it was interrupted"};
      finding.change.output = trials_.compare(all->launch);
    }
    // What was found safe is the change to every line.
    if (lines_.size() > 1 && cause_ != Cause::divergence && cause_ != Cause::doubles &&
        !finding.change.is_safe())
      keep_guilty_lines();
    describe_lines(finding);
    if (!all->alteration.remedy.empty()) finding.remedy = all->alteration.remedy;
    if (cause_ == Cause::slow_math && lines_.front()->sites.front().is_real)
      try_fast_maths(finding);
  }

  std::optional<Removal> remove(const std::vector<Pattern*>& lines) {
    std::vector<Site> sites;
    for (const Pattern* line : lines)
      sites.insert(sites.end(), line->sites.begin(), line->sites.end());
    std::optional<Removal> found;
    for (const Alteration& way :
         alterations_of(text_, cause_, sites, trials_.job.global_size().dimensions())) {
      if (found && (found->gain.is_clear || way.remedy.empty())) break;
      const std::optional<JobLaunch> launch = trials_.build(trials_.altered(way));
      const std::optional<Gain> gain = launch ? trials_.gain(*launch) : std::nullopt;
      if (launch && gain)
        found = Removal{trials_.bounded(*gain, least_ms(trials_, cause_, sites, gain->before_ms)),
                        way, *launch};
    }
    return found;
  }

 private:
  void describe_lines(Finding& finding) const {
    const Pattern& first = *lines_.front();
    std::tie(finding.place, finding.text, finding.remedy) =
        std::tie(first.place, first.text, first.remedy);
    finding.other_places.clear();
    for (const Pattern* line : std::span(lines_).subspan(1)) {
      finding.other_places.push_back(line->place);
      if (finding.change.is_safe() && finding.remedy.find(line->remedy) == std::string::npos)
        finding.remedy += " " + line->remedy;
    }
  }

  // Lines may also cost only together, as the members of one struct do. Then all stay.
  void keep_guilty_lines() {
    std::vector<std::pair<double, Pattern*>> guilty;
    for (Pattern* line : std::span(lines_).first(std::min(lines_.size(), most_lines_apart))) {
      if (const auto alone = remove({line}); alone && alone->gain.factor() > own_gain)
        guilty.emplace_back(alone->gain.factor(), line);
    }
    if (guilty.empty()) return;
    std::ranges::stable_sort(guilty, std::greater(), &decltype(guilty)::value_type::first);
    lines_.clear();
    for (const auto& [gain, line] : guilty) lines_.push_back(line);
  }

  void try_fast_maths(Finding& finding) {
    const std::optional<JobLaunch> launch = with_fast_maths(trials_);
    const std::optional<Gain> gain = launch ? trials_.gain(*launch) : std::nullopt;
    if (!launch || !gain || !gain->is_clear) return;
    if (const Equality output = trials_.compare(*launch); output.is_same())
      finding.safe_remedy = {
          "Build it with -cl-fast-relaxed-math.",
          {.kind = TimedChange::Kind::fast_maths, .gain = *gain, .output = output}};
  }

  Trials& trials_;
  const SourceText& text_;
  std::vector<Pattern*> lines_;
  Cause cause_;
};

}  // namespace

void measure_patterns(Trials& trials, const SourceText& text, std::vector<Pattern>& patterns,
                      std::vector<Finding>& findings) {
  std::map<Cause, std::vector<Pattern*>> causes;
  for (Pattern& pattern : patterns) {
    if (!trials.study.on_cpu() || !is_for_gpus(pattern.cause))
      causes[pattern.cause].push_back(&pattern);
  }
  for (const auto& [cause, lines] : causes) {
    trials.study.monitor.begin_stage(
        fmt::format("Timing it without {}", lower_case(title_of(cause))));
    LineCause(trials, text, lines).measure(findings);
  }
}

Retrial retry_lines(Trials& trials, const SourceText& text, std::vector<Pattern> patterns,
                    Cause cause, const TimedChange& change) {
  if (change.kind == TimedChange::Kind::fast_maths)
    return trials.retry(with_fast_maths(trials), change);
  std::vector<Pattern*> lines;
  for (Pattern& pattern : patterns) {
    if (pattern.cause == cause) lines.push_back(&pattern);
  }
  const std::optional<Removal> all =
      lines.empty() ? std::nullopt : LineCause(trials, text, lines).remove(lines);
  if (!all) return {};
  return {all->gain.factor(), change.is_safe() ? trials.compare(all->launch) : change.output};
}

}  // namespace embers
