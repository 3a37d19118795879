#include "kernel/sweep/job_sweep.hpp"

namespace embers {
namespace {

// Two builds of one source differ by this much, through where their code and data happen to lie.
constexpr double gpu_margin = 1.03;
constexpr double cpu_margin = 1.1;
constexpr double launch_jitter_ms = 0.001;

// Scratch can be compared number by number only at a size that both versions run at.
std::optional<LocalSize> shared_size(const Study& study, const JobLaunch& old_launch,
                                     const KernelSweep& new_sweep, const VersionRace& race) {
  if (study.worker.version(0).global_size().sides() !=
      study.worker.version(old_launch.version).global_size().sides())
    return std::nullopt;
  for (const LocalSize size :
       {old_launch.size, study.reference_launch.size, race.new_best.size, race.old_best.size}) {
    if (!size.by_driver() && new_sweep.find(size) != nullptr &&
        race.old_sweep.find(size) != nullptr)
      return size;
  }
  return std::nullopt;
}

Equality compare_versions(Study& study, const JobLaunch& old_launch, const KernelSweep& new_sweep,
                          const VersionRace& race) try {
  study.monitor.begin_stage("Comparing their outputs");
  const bool has_scratch = study.equality.take_reference(old_launch).has_scratch;
  Equality found = study.equality.compare({0, race.new_best.size});
  const std::optional<LocalSize> size = shared_size(study, old_launch, new_sweep, race);
  if (!has_scratch || !size || found.differs() || found.blame != Equality::Blame::neither ||
      (size == old_launch.size && size == race.new_best.size))
    return found;
  study.equality.take_reference({old_launch.version, *size});
  return study.equality.compare({0, *size});
} catch (const Loss& loss) {
  return {Equality::Answer::not_compared, fmt::format("the old version failed: {}", loss.what())};
}

}  // namespace

void race_versions(Study& study, const JobLaunch& old_launch, const KernelSweep& new_sweep,
                   VersionRace& found) {
  study.monitor.begin_stage("Racing the two versions");
  const KernelSweep& old_sweep = found.old_sweep;
  const auto lead = [](const KernelSweep& sweep) { return sweep.lead(); };
  std::vector<JobLaunch> launches{old_launch};
  // Noise may have chosen between sizes that are level, so each version gets the other's size too.
  for (const auto& [version, own, other] : {std::tuple(old_launch.version, &old_sweep, &new_sweep),
                                            std::tuple(size_t{0}, &new_sweep, &old_sweep)}) {
    const Candidate* first = lead(*own);
    const Candidate* second = own->find(lead(*other)->size);
    if (!old_launch.is_like({version, first->size})) launches.push_back({version, first->size});
    if (second != nullptr && second != first && !second->is_doubted &&
        !old_launch.is_like({version, second->size}) &&
        second->result.ms.median < 2 * first->result.ms.median)
      launches.push_back({version, second->size});
  }
  std::vector<Case> cases(launches.size());
  std::ranges::transform(launches, cases.begin(),
                         [&](const JobLaunch& launch) { return study.plain_case(launch); });
  Budget budget = study.effort.budget(study.on_cpu() ? 2 : 0.5);
  budget.min_samples = 15;
  budget.drops_losers = false;
  const std::vector<Result> results = race(cases, budget, study.monitor);

  for (size_t i = 0; i < launches.size(); ++i) {
    if (!results[i].timed())
      throw Error("the race of the two versions failed: {}", results[i].reason);
    if (i == 0) found.old_launch = {old_launch.size, results[i]};
    if (launches[i].size.by_driver()) continue;
    Candidate& best = launches[i].version == 0 ? found.new_best : found.old_best;
    if (!best.result.timed() || results[i].ms.median < best.result.ms.median)
      best = {launches[i].size, results[i]};
  }
  const auto beats = [&](const Stats& fast, const Stats& slow) {
    return clearly_slower(slow, fast, study.on_cpu() ? cpu_margin : gpu_margin) &&
           slow.median - fast.median > launch_jitter_ms;
  };
  if (beats(found.new_best.result.ms, found.old_best.result.ms)) found.change = Change::faster;
  if (beats(found.old_best.result.ms, found.new_best.result.ms)) found.change = Change::slower;
  found.differs_from_launch = beats(found.new_best.result.ms, found.old_launch.result.ms) ||
                              beats(found.old_launch.result.ms, found.new_best.result.ms);
  found.output = compare_versions(study, old_launch, new_sweep, found);
}

}  // namespace embers
