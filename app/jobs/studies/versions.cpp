#include "jobs/studies/versions.hpp"

namespace embers {
namespace {

// Two builds of one source differ by this much, through where their code and data happen to lie.
constexpr double gpu_margin = 1.03;
constexpr double cpu_margin = 1.1;
constexpr double launch_jitter_ms = 0.001;

void compare_outputs(Study& study, size_t old_version, VersionRace& race) {
  const ReferenceFacts old = study.worker.take_reference({old_version, race.old_best.size});
  try {
    study.worker.check({0, race.new_best.size});
    if (old.variation.empty()) race.same_output = true;
  } catch (const Loss& loss) {
    race.same_output = false;
    race.difference = loss.what();
  }
}

}  // namespace

VersionRace race_versions(Study& study, size_t old_version, const KernelSweep& old_sweep,
                          const KernelSweep& new_sweep) {
  study.monitor.begin_stage("Racing the two versions");
  // Noise may have chosen between sizes that are level, so each version gets the other's size too.
  std::vector<JobLaunch> launches;
  for (const auto& [version, own, other] : {std::tuple(old_version, &old_sweep, &new_sweep),
                                            std::tuple(size_t{0}, &new_sweep, &old_sweep)}) {
    launches.push_back({version, own->best()->size});
    const Candidate* second = own->find(other->best()->size);
    if (second != nullptr && second != own->best() &&
        second->result.ms.median < 2 * own->best()->result.ms.median)
      launches.push_back({version, second->size});
  }
  std::vector<Case> cases(launches.size());
  std::ranges::transform(launches, cases.begin(),
                         [&](const JobLaunch& launch) { return study.plain_case(launch); });
  Budget budget = study.effort.budget(study.on_cpu() ? 2 : 0.5);
  budget.min_samples = 15;
  budget.drops_losers = false;
  const std::vector<Result> results = race(cases, budget, study.monitor);

  VersionRace found{study.worker.version(old_version).kernel->name(), old_sweep};
  for (size_t i = 0; i < launches.size(); ++i) {
    if (!results[i].timed())
      throw Error("the race of the two versions failed: {}", results[i].reason);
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
  compare_outputs(study, old_version, found);
  return found;
}

}  // namespace embers
