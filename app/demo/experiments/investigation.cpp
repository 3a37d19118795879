#include "demo/experiments/investigation.hpp"

#include <algorithm>
#include <bit>
#include <future>

#include "demo/experiments/scene_probe.hpp"
#include "demo/scenes/size_cache.hpp"
#include "measure/device/ceilings.hpp"
#include "measure/verdict/examination.hpp"

namespace embers {
namespace {

SweepPlan plan_sweep(SceneProbe& probe, const KernelWork& kernel, const SweepEffort& effort) {
  const ClContext& context = probe.simulation().context;
  const cl::Kernel& object = probe.simulation().kernel_object(kernel.name);
  const size_t multiple = context.limits_of(object).preferred_multiple;
  const bool is_main = kernel.timing == Timing::main_kernel;
  // The main kernel tries sizes past its reported limit too, since some drivers run them.
  const size_t limit = is_main ? context.device.facts.max_local_size : context.size_limit(object);
  SweepPlan plan{std::string(kernel.name), multiple,
                 padded_sizes(limit, multiple, effort.exhaustive),
                 [&](LocalSize size) { return probe.at_local_size(kernel.name, size); },
                 effort.budget((probe.simulation().spec.on_cpu ? 2.5 : 0.6) * (is_main ? 1 : 0.2))};
  if (!is_main && !effort.exhaustive) {
    // Each size can cost a compile, which these short kernels do not repay at the far ends.
    std::erase_if(plan.sizes, [&](LocalSize size) {
      return !size.by_driver() &&
             (!std::has_single_bit(size.x) || size.x < std::min<size_t>(16, limit) || size.x > 512);
    });
  }
  return plan;
}

void sweep_kernels(SceneProbe& probe, const SweepEffort& effort, Measurements& measured,
                   Monitor& monitor) {
  std::vector<KernelSweep> sweeps;
  for (const KernelWork& kernel : probe.kernels()) {
    if (!kernel.tunable) continue;
    sweeps.emplace_back();
    run_sweep(plan_sweep(probe, kernel, effort), monitor, [&](const KernelSweep& so_far) {
      sweeps.back() = so_far;
      sweeps.back().model_particles = probe.model_particles();
      measured.sweeps = sweeps;
    });
    explain_sizes(
        sweeps.back(), [&](LocalSize size) { return probe.emptied(kernel.name, size); }, monitor);
    measured.sweeps = sweeps;
  }
}

struct AlteredBuild {
  Stats Evidence::*ms;
  ProgramSpec spec;
  Program program;
};

// A debug build gets only its release twin: its parts are all slow, and would hide the one thing
// worth knowing.
std::vector<AlteredBuild> build_altered(const ClContext& context, ProgramSpec spec,
                                        std::string_view kernel) {
  if (std::exchange(spec.build, Build::release) == Build::debug)
    return {{&Evidence::release, spec, build_scene(context, spec)}};
  constexpr std::array figures{&Evidence::without_arithmetic, &Evidence::without_memory,
                               &Evidence::without_atomics};
  std::vector<AlteredBuild> builds;
  for (const Experiment& experiment : spec.scene->experiments) {
    if (experiment.kernel != kernel || (experiment.applies != nullptr && !experiment.applies(spec)))
      continue;
    spec.experiment = experiment.macro;
    builds.push_back(
        {figures.at(static_cast<size_t>(experiment.without)), spec, build_scene(context, spec)});
  }
  return builds;
}

// The sweep's winner, or with no sweep that of a short one over the usual sizes.
std::optional<size_t> rival_size(SceneProbe& probe, const KernelWork& kernel,
                                 const Measurements& measured, Monitor& monitor) {
  if (!kernel.tunable || probe.simulation().spec.build == Build::debug) return std::nullopt;
  TunedSizes winners = winners_of(measured.sweeps);
  if (!winners.contains(kernel.name)) {
    SweepPlan plan = plan_sweep(probe, kernel, {});
    plan.sizes = usual_sizes(plan.sizes);
    plan.sizes.resize(std::min<size_t>(plan.sizes.size(), 3));
    plan.budget.sampling_ms = 300;
    std::erase(plan.sizes, LocalSize{kernel.local_size});
    if (!plan.sizes.empty()) winners = winners_of(std::vector{run_sweep(plan, monitor)});
  }
  const auto winner = winners.find(kernel.name);
  return winner == winners.end() || winner->second == kernel.local_size
             ? std::nullopt
             : std::optional(winner->second);
}

Evidence examine(SceneProbe& probe, const KernelWork& kernel,
                 std::future<std::vector<AlteredBuild>> builds, const Measurements& measured,
                 Monitor& monitor) {
  const Simulation& run = probe.simulation();
  const std::optional<size_t> rival = rival_size(probe, kernel, measured, monitor);
  monitor.begin_stage(fmt::format("Timing {} with parts removed", kernel.name));
  std::vector<Form> forms{
      {&Evidence::whole, probe.at_local_size(kernel.name, {kernel.local_size})}};
  const EmptiedLaunch emptied = monitor.make_aside([&] {
    for (const auto& [ms, spec, program] : builds.get())
      forms.push_back({ms, probe.built_as(kernel.name, spec, program)});
    return probe.emptied(kernel.name, {kernel.local_size});
  });
  if (run.spec.build != Build::debug) forms.push_back({&Evidence::empty, emptied.empty});
  if (rival) forms.push_back({&Evidence::rival, probe.at_local_size(kernel.name, {*rival})});
  Evidence evidence{.kernel = std::string(kernel.name),
                    .local_size = {kernel.local_size},
                    .preferred_multiple =
                        run.context.limits_of(run.kernel_object(kernel.name)).preferred_multiple,
                    .work = kernel,
                    .is_main = kernel.timing == Timing::main_kernel,
                    .rival_size = {rival.value_or(driver_local_size)},
                    .model_particles = probe.model_particles(),
                    .resources = emptied.resources};
  race_forms(forms, evidence, monitor);
  if (evidence.rival.count > 0)
    weigh_rival(evidence, monitor.make_aside([&] {
      return probe.emptied(kernel.name, evidence.rival_size).resources;
    }),
                measured.sweeps);
  return evidence;
}

}  // namespace

void investigate(const Inquiry& inquiry, Measurements& measured, Monitor& monitor) {
  const ClContext context = inquiry.simulation().context.with_own_queue();
  const ProgramSpec spec = inquiry.simulation().spec;
  const SizeCache cache(context.device.facts, spec, inquiry.simulation().count);
  const auto build = [&](std::string_view kernel, bool meanwhile) {
    return std::async(meanwhile ? std::launch::async : std::launch::deferred, build_altered,
                      context, spec, kernel);
  };
  // Compiling during a sweep costs a GPU's timings nothing, but would spoil a CPU's.
  auto builds = build(inquiry.simulation().kernels(inquiry.input.moving).front().name,
                      inquiry.sweep && inquiry.examines && !spec.on_cpu);
  if (!measured.ceilings)
    measured.ceilings = measure_ceilings(context, monitor, inquiry.room_bytes);
  if (!inquiry.sweep && (!inquiry.examines || !measured.evidence.empty())) return;

  SceneProbe probe(inquiry.simulation(), inquiry.input, inquiry.room_bytes, monitor);
  if (inquiry.sweep) {
    sweep_kernels(probe, *inquiry.sweep, measured, monitor);
    cache.store(measured.sweeps);
    if (!inquiry.examines || !measured.sweeps.front().winner) return;
    choose_local_sizes(probe.simulation(), inquiry.settings, winners_of(measured.sweeps));
  }
  std::vector<Evidence> evidence{
      examine(probe, probe.kernels().front(), std::move(builds), measured, monitor)};
  for (const KernelWork& kernel : probe.slow_kernels(monitor)) {
    if (spec.build != Build::debug && evidence.size() == 1 && kernel.name != evidence[0].kernel)
      evidence.push_back(examine(probe, kernel, build(kernel.name, false), measured, monitor));
  }
  measured.evidence = std::move(evidence);
}

Evidence examine_kernel(const Inquiry& inquiry, std::string_view kernel,
                        const Measurements& measured, Monitor& monitor) {
  SceneProbe probe(inquiry.simulation(), inquiry.input, inquiry.room_bytes, monitor);
  const Simulation& run = probe.simulation();
  const std::vector<KernelWork> kernels = probe.kernels();
  return examine(probe, *std::ranges::find(kernels, kernel, &KernelWork::name),
                 std::async(std::launch::deferred, build_altered, run.context, run.spec, kernel),
                 measured, monitor);
}

}  // namespace embers
