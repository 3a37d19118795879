#include "kernel/explain/trials.hpp"

#include "measure/device/program.hpp"

namespace embers {

Trials::Trials(Study& of, KernelFacts known, const Census& census, Ceilings limits)
    : study(of),
      job(of.worker.version(0)),
      facts(std::move(known)),
      warp(census.warp),
      ceilings(std::move(limits)),
      work(work_of(of, census, job.global_size(), facts)),
      is_partial(census.counts.is_partial),
      scale(static_cast<double>(job.global_size().total()) /
            static_cast<double>(std::max<uint64_t>(census.counts.items, 1))),
      own(of.reference_launch) {}

Job Trials::altered(const Alteration& alteration) const {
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

std::optional<JobLaunch> Trials::build(const Job& changed, std::optional<LocalSize> size) try {
  const JobLaunch launch{study.worker.add_version(changed), size.value_or(own.size)};
  study.monitor.aside([&] { study.worker.describe(launch); });
  return launch;
} catch (const InputError&) {
  return std::nullopt;
} catch (const Loss&) {
  return std::nullopt;
}

std::vector<std::optional<Gain>> Trials::race_once(std::span<const JobLaunch> launches) {
  std::vector<Case> cases{study.plain_case(own)};
  for (JobLaunch launch : launches) {
    launch.limit_s = std::min(0.5 + study.reference.ms / 100,
                              job.time_limit_s());  // an altered kernel may never end
    cases.push_back(study.plain_case(launch));
    try {
      if (study.on_cpu())
        study.monitor.aside([&] { cases.back().run(); });  // a CPU's driver compiles now
    } catch (const Loss& loss) {
      cases.back().run = [loss]() -> double { throw Loss(loss); };
    }
  }
  const std::vector<Result> results = race(cases,
                                           {.warm_up_ms = 5,
                                            .sampling_ms = study.on_cpu() ? 300.0 : 80.0,
                                            .min_samples = is_slow() ? 2U : 7U,
                                            .precision = 0.01,
                                            .drops_losers = false},
                                           study.monitor);
  std::vector<std::optional<Gain>> found(launches.size());
  const Stats& before = results.front().ms;
  for (size_t i = 0; i < found.size() && results.front().timed(); ++i) {
    const Stats& after = results[i + 1].ms;
    if (results[i + 1].timed() && after.median > 0)
      found[i] = bounded({before.median, after.median, clearly_slower(before, after, 1)}, 0);
  }
  return found;
}

// A CPU's times jump for seconds on end, so there a gain must show twice.
std::vector<std::optional<Gain>> Trials::gains(std::span<const JobLaunch> launches) {
  std::vector<std::optional<Gain>> found = race_once(launches);
  if (!study.on_cpu() ||
      std::ranges::none_of(found, [](const auto& gain) { return gain && gain->is_clear; }))
    return found;
  const std::vector<std::optional<Gain>> again = race_once(launches);
  for (size_t i = 0; i < found.size(); ++i) {
    if (again[i].value_or(Gain()).factor() < found[i].value_or(Gain()).factor())
      found[i] = again[i];
  }
  return found;
}

Gain Trials::bounded(Gain gain, double least_ms) const {
  gain.after_ms = std::max(gain.after_ms, std::min(least_ms, gain.before_ms));
  gain.is_clear &=
      gain.factor() > least_gain() && gain.before_ms - gain.after_ms > ceilings.launch_us / 1000;
  return gain;
}

double Trials::memory_ms() const {
  // A cache is seldom more than four times as fast.
  const double gb_s = ceilings.bandwidth_gb_s() * (work.data_bytes <= ceilings.cache_bytes ? 4 : 1);
  return static_cast<double>(work.is_partial || !work.bytes ? work.data_bytes : *work.bytes) /
         gb_s / 1e6;
}

bool Trials::is_in_range(const JobLaunch& launch) {
  return study.monitor.make_aside([&] {
    return !study.memory_check.find(launch, study.worker.version(launch.version).global_size(),
                                    facts, 30);
  });
}

Retrial Trials::retry(const std::optional<JobLaunch>& launch, const TimedChange& change) {
  const std::optional<Gain> found = launch && is_in_range(*launch) ? gain(*launch) : std::nullopt;
  if (!launch || !found) return {1, {Equality::Answer::not_compared, "it does not run so"}};
  return {found->factor(), change.is_safe() ? compare(*launch) : change.output};
}

Equality Trials::compare(const JobLaunch& launch) {
  Equality found = study.monitor.make_aside([&] { return study.equality.compare(launch); });
  if (found.rests_on_totals)
    return {Equality::Answer::not_compared,
            "its only output is scratch, which depends on the launch"};
  return found;
}

}  // namespace embers
