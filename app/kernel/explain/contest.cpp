#include "kernel/explain/contest.hpp"

#include "kernel/causes/cause.hpp"
#include "kernel/sweep/study.hpp"
#include "measure/device/program.hpp"

namespace embers {

Contest::Contest(Study& of, KernelFacts known, const Census& census, LocalSize counted,
                 Ceilings limits, Explanation& result, Causes all)
    : study(of),
      job(of.worker.version(0)),
      facts(std::move(known)),
      warp(census.warp),
      ceilings(std::move(limits)),
      work(work_of(of, census, job.global_size(), facts)),
      is_partial(census.counts.is_partial),
      scale(static_cast<double>(job.global_size().total()) /
            static_cast<double>(std::max<uint64_t>(census.counts.items, 1))),
      own(of.reference_launch),
      usual(counted),
      text(job.kernel->source),
      explanation(result),
      causes(all) {
  if (census.counts.items == 0) seen = patterns_in_source(text, facts.entry, causes);
}

Finding* Contest::finding_of(std::string_view id) {
  const auto found = std::ranges::find(explanation.findings, id, &Finding::id);
  return found == explanation.findings.end() ? nullptr : &*found;
}

Finding& Contest::tell(const CauseInfo& cause, std::string words, std::string remedy,
                       std::string experiment, TimedChange change) {
  Finding* earlier = finding_of(cause.id);
  return (earlier != nullptr ? *earlier : explanation.findings.emplace_back()) = {
             .id = cause.id,
             .title = cause.title,
             .text = std::move(words),
             .remedy = std::move(remedy),
             .experiment = std::move(experiment),
             .change = std::move(change)};
}

bool Contest::uses(std::string_view functions) const {
  return std::ranges::any_of(text.reached_from(facts.entry),
                             [&](size_t at) { return text.is(at, functions); });
}

bool Contest::tries_launches() {
  if (is_slow() && std::ranges::any_of(explanation.findings, [](const Finding& finding) {
        return finding.factor() > 10;
      }))
    return false;
  study.monitor.begin_stage("Timing other launches");
  return true;
}

Job Contest::altered(const Alteration& alteration) const {
  std::string source = fmt::format("#define EMBERS_LANES {}\n", warp.lanes);
  for (const auto& [name, value] : alteration.switches)
    source += fmt::format("#define {} {}\n", name, value);
  Job changed = job;
  changed.entry = facts.entry;
  changed.kernel = std::make_shared<KernelFile>(kernel_file_of(
      job.kernel->path, source + kernel_source("kernels/alterations.cl") + alteration.source));
  changed.build_options += " " + alteration.options;
  return changed;
}

std::optional<JobLaunch> Contest::build(const Job& changed, std::optional<LocalSize> size) try {
  const JobLaunch launch{study.worker.add_version(changed), size.value_or(own.size)};
  study.monitor.aside([&] { study.worker.describe(launch); });
  return launch;
} catch (const InputError&) {
  return std::nullopt;
} catch (const Loss&) {
  return std::nullopt;
}

// An altered kernel may never end.
Case Contest::limited_case(JobLaunch launch) {
  launch.limit_s = std::min(0.5 + study.reference.ms / 100, job.time_limit_s());
  return study.plain_case(launch);
}

std::optional<Gain> Contest::race_once(const JobLaunch& launch) try {
  const std::array cases{study.plain_case(own), limited_case(launch)};
  if (study.on_cpu()) study.monitor.aside([&] { cases[1].run(); });  // a CPU's driver compiles now
  const std::vector<Result> results = race(cases,
                                           {.warm_up_ms = 5,
                                            .sampling_ms = study.on_cpu() ? 300.0 : 80.0,
                                            .min_samples = is_slow() ? 2U : 7U,
                                            .precision = 0.01},
                                           study.monitor);
  const auto& [before, after] = std::tie(results[0].ms, results[1].ms);
  if (!results[0].timed() || !results[1].timed() || after.median <= 0) return std::nullopt;
  return bounded({before.median, after.median, clearly_slower(before, after, 1)}, 0);
} catch (const Loss&) {
  return std::nullopt;
}

// A CPU's times jump for seconds on end, so there a gain must show twice.
std::optional<Gain> Contest::gain(const std::optional<JobLaunch>& launch) {
  const std::optional<Gain> found = launch ? race_once(*launch) : std::nullopt;
  if (!study.on_cpu() || !launch || !found || !found->is_clear) return found;
  const std::optional<Gain> again = race_once(*launch);
  return again && again->factor() >= found->factor() ? found : again;
}

std::optional<TimedChange> Contest::search_sizes(size_t version, double least) {
  std::vector<LocalSize> sizes = usual_sizes(
      sizes_to_sweep(study.worker.version(version), {}, facts, study.device.facts, false),
      version == 0);
  std::erase_if(sizes, [&](LocalSize size) {
    return (version == 0 && size == own.size) || size.by_driver() ||
           (works_in_groups() && !is_in_range({version, size}));
  });
  if (sizes.empty()) return std::nullopt;
  const auto case_for = [&](LocalSize size) { return limited_case({version, size}); };
  KernelSweep sweep = run_sweep({facts.entry,
                                 1,
                                 sizes,
                                 case_for,
                                 {.warm_up_ms = 5,
                                  .sampling_ms = study.on_cpu() ? 300.0 : 80.0,
                                  .min_samples = is_slow() ? 2U : 7U,
                                  .precision = 0.01}},
                                study.monitor);
  const double own_ms = explanation.evidence.value_or(Evidence()).whole.median;
  for (; sweep.winner && 1.1 * sweep.best()->result.ms.median < own_ms; sweep.rank()) {
    Candidate& best = sweep.candidates[*sweep.winner];
    const JobLaunch launch{version, best.size};
    const Gain found = gain(launch).value_or(Gain());
    if (!found.is_clear || found.factor() < least) break;
    const Equality output = compare(launch);
    if (output.is_same()) return TimedChange{found, output, {}, best.size, best.size.range()};
    best.is_doubted = true;
    if (output.blame != Equality::Blame::reference) continue;
    study.warn({"not-compared", fmt::format("Another launch was faster, but is not advised, as its "
                                            "output could not be compared: {}.",
                                            output.text)});
    break;
  }
  return std::nullopt;
}

std::optional<TimedChange> Contest::best_size(Job (*make)(Contest&), double least) {
  if (make == nullptr && own_best_) return *own_best_;
  const std::optional<JobLaunch> launch = make != nullptr ? build(make(*this)) : own;
  std::optional<TimedChange> best =
      launch && facts.required.by_driver() ? search_sizes(launch->version, least) : std::nullopt;
  if (best)
    best->again = [make](Contest& other, const TimedChange& change) -> Rematch {
      Job sized = make != nullptr ? make(other) : other.job;
      sized.local = change.size.name();
      try {
        own_size(sized, {}, other.facts);
      } catch (const InputError&) {
        return {
            1,
            {Equality::Answer::not_compared,
             fmt::format("local size {} does not divide the range {}", sized.local, sized.global)}};
      }
      return other.rematch(
          make != nullptr ? other.build(sized, change.size) : JobLaunch{0, change.size}, change);
    };
  if (make == nullptr) own_best_ = best;
  return best;
}

Gain Contest::bounded(Gain gain, double least_ms) const {
  gain.after_ms = std::max(gain.after_ms, std::min(least_ms, gain.before_ms));
  gain.is_clear &=
      gain.factor() > least_gain() && gain.before_ms - gain.after_ms > ceilings.launch_us / 1000;
  return gain;
}

double Contest::memory_ms() const {
  // A cache is seldom more than four times as fast.
  const double gb_s = ceilings.bandwidth_gb_s() * (work.data_bytes <= ceilings.cache_bytes ? 4 : 1);
  return static_cast<double>(work.is_partial || !work.bytes ? work.data_bytes : *work.bytes) /
         gb_s / 1e6;
}

bool Contest::is_in_range(const JobLaunch& launch) {
  return study.monitor.make_aside([&] {
    return !study.memory_check.find(launch, study.worker.version(launch.version).global_size(),
                                    facts, 30);
  });
}

Rematch Contest::rematch(const std::optional<JobLaunch>& launch, const TimedChange& change) {
  const std::optional<Gain> found = launch && is_in_range(*launch) ? gain(*launch) : std::nullopt;
  if (!launch || !found) return {1, {Equality::Answer::not_compared, "it does not run so"}};
  return {found->factor(), change.is_safe() ? compare(*launch) : change.output};
}

Equality Contest::compare(const JobLaunch& launch) {
  Equality found = study.monitor.make_aside([&] { return study.equality.compare(launch); });
  if (found.rests_on_totals)
    return {Equality::Answer::not_compared,
            "its only output is scratch, which depends on the launch"};
  return found;
}

}  // namespace embers
