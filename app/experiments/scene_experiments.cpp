#include "experiments/scene_experiments.hpp"

#include <algorithm>
#include <bit>
#include <string>

namespace embers {
namespace {

constexpr Budget examination_budget{.warm_up_ms = 20, .sampling_ms = 600, .precision = 0.01};

SweepPlan plan_for(SceneProbe& probe, Timing kernel, const SweepEffort& effort) {
  const Simulation& simulation = probe.simulation();
  const DeviceFacts& device = simulation.context.device.facts;
  const KernelLimits limits = simulation.context.limits_of(simulation.program->kernel_for(kernel));
  const bool is_step = kernel == simulation.program->main_row;
  // The step tries sizes past its reported limit too, since some drivers run them.
  const size_t limit = is_step
                           ? device.max_local_size
                           : simulation.context.size_limit(simulation.program->kernel_for(kernel));
  SweepPlan plan{std::string(info_of(kernel).key), limits.preferred_multiple,
                 padded_sizes(limit, limits.preferred_multiple, effort.exhaustive),
                 [&probe, kernel](LocalSize size) { return probe.at_local_size(kernel, size); },
                 effort.budget((device.type == DeviceType::cpu ? 2.5 : 0.6) * (is_step ? 1 : 0.2))};
  if (!is_step && !effort.exhaustive) {
    // Each size can cost a compile, which these short kernels do not repay at the far ends.
    std::erase_if(plan.sizes, [&](LocalSize size) {
      return !size.by_driver() &&
             (!std::has_single_bit(size.x) || size.x < std::min<size_t>(16, limit) || size.x > 512);
    });
  }
  return plan;
}

struct Entry {
  Stats Evidence::*ms;
  Case subject;
  LocalSize size;
};

std::vector<Entry> altered_steps(SceneProbe& probe, const AlteredBuilds& builds) {
  if (builds.release) return {{&Evidence::release, probe.with_program(builds.release, true)}};
  if (builds.without_memory) {
    return {{&Evidence::without_arithmetic, probe.with_program(builds.without_arithmetic, false)},
            {&Evidence::without_memory, probe.with_program(builds.without_memory, false)},
            {&Evidence::empty, probe.with_program(builds.empty, false)}};
  }
  const auto removal = [&](const char* name, bool with_births) {
    return probe.with_kernel(cl::Kernel(builds.removals, name), with_births);
  };
  std::vector<Entry> entries{
      {&Evidence::without_arithmetic, probe.with_program(builds.without_arithmetic, false)},
      {&Evidence::without_memory, removal("step_without_memory", false)},
      {&Evidence::empty, removal("step_empty", false)}};
  if (probe.simulation().program->spec.output == OutputStage::atomics)
    entries.push_back({&Evidence::without_atomics, removal("step_without_output", true)});
  return entries;
}

}  // namespace

AlteredBuilds::AlteredBuilds(const ProbeSubject& subject) {
  const ClContext& context = subject.simulation.context;
  const ProgramSpec& spec = subject.simulation.program->spec;
  ProgramSpec changed = spec;
  if (spec.build == Build::debug) {
    changed.build = Build::release;
    release = std::make_shared<ParticleProgram>(context, changed);
    return;
  }
  const auto without = [&](Removed part) {
    changed.removed = part;
    return std::make_shared<ParticleProgram>(context, changed);
  };
  without_arithmetic = without(Removed::arithmetic);
  if (subject.simulation.program->main_row == Timing::step) {
    removals =
        build_removals(context, spec, subject.input.pull == 0 && subject.simulation.wells.empty())
            .handle;
  } else {
    without_memory = without(Removed::memory);
    empty = without(Removed::everything);
  }
}

std::vector<KernelSweep> sweep_scene(SceneProbe& probe, const SweepEffort& effort, Monitor& monitor,
                                     const ShowSweeps& show) {
  std::vector<KernelSweep> sweeps;
  for (const KernelWork& work : probe.simulation().work(true)) {
    if (!work.sizeable) continue;
    sweeps.emplace_back();
    run_sweep(plan_for(probe, work.kernel, effort), monitor, [&](const KernelSweep& so_far) {
      sweeps.back() = so_far;
      if (show) show(sweeps);
    });
  }
  return sweeps;
}

Evidence examine_step(SceneProbe& probe, const AlteredBuilds& builds,
                      std::span<const size_t> rivals, Monitor& monitor) {
  monitor.begin_stage("Timing the step with parts removed");
  const Simulation& simulation = probe.simulation();
  const Timing main = simulation.program->main_row;
  Evidence evidence{
      .kernel = std::string(info_of(main).key),
      .local_size = {simulation.local_size},
      .preferred_multiple =
          simulation.context.limits_of(simulation.program->kernel_for(main)).preferred_multiple,
      .model_particles = probe.model_particles()};
  std::vector<Entry> entries = altered_steps(probe, builds);
  entries.insert(entries.begin(),
                 {&Evidence::whole, probe.at_local_size(main, evidence.local_size)});
  for (const size_t size : rivals) {
    if (size != simulation.local_size && !builds.release)
      entries.push_back({&Evidence::rival, probe.at_local_size(main, {size}), {size}});
  }
  std::vector<Case> cases(entries.size());
  std::ranges::transform(entries, cases.begin(), &Entry::subject);
  const std::vector<Result> results = race(cases, examination_budget, monitor);
  for (size_t i = 0; i < entries.size(); ++i) {
    Stats& ms = evidence.*entries[i].ms;
    if (!results[i].timed() || (ms.count > 0 && ms.median <= results[i].ms.median)) continue;
    ms = results[i].ms;
    if (entries[i].ms == &Evidence::rival) evidence.rival_size = entries[i].size;
  }
  return evidence;
}

}  // namespace embers
