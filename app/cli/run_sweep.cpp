#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "compute/ceilings.hpp"
#include "core/numbers.hpp"
#include "diagnose/warnings.hpp"
#include "experiments/investigation.hpp"
#include "frame/frame.hpp"
#include "frame/renderer_choice.hpp"
#include "interop/device_choice.hpp"
#include "platform/interrupt.hpp"
#include "report/findings_report.hpp"
#include "report/report.hpp"
#include "report/sweep_report.hpp"
#include "scenes/plan.hpp"

namespace embers {
namespace {

// The device and renderer that the window would choose, so that its `auto` finds this sweep. That
// takes OpenGL, but a sweep runs without it too.
struct Target {
  Device device;
  Renderer renderer;
};

Target choose_target(const Arguments& arguments, Settings& settings,
                     std::vector<Warning>& warnings) {
  const auto surface = arguments.launch ? nullptr : any_surface(arguments.headless);
  const GlFacts gl = surface ? current_gl_facts() : GlFacts{};
  const std::vector<Device> devices = list_devices();
  if (arguments.device_is_saved) append(warnings, forgive_device(settings, facts_of(devices), gl));
  const Device& device = devices[choose_device(facts_of(devices), settings.device, gl)];
  if (!surface || settings.renderer != Renderer::automatic)
    return {device, settings.renderer == Renderer::points ? Renderer::points : Renderer::splat};
  Painter painter;
  return {device, RendererChoice(painter).choose(
                      arguments.scene(), settings,
                      resolve_particles(arguments.scene(), settings, device.facts))};
}

void judge(SweepOutcome& outcome) {
  Findings& findings = outcome.findings;
  if (findings.evidence.empty()) return;
  const Evidence& evidence = findings.evidence.front();
  outcome.point = roofline_point(evidence.work, evidence.whole.median, *findings.ceilings);
  findings.verdict = judge_kernels(findings);
  append(outcome.warnings, clock_warnings(outcome.device, findings.ceilings, evidence.whole));
}

void sweep_a_scene(const Arguments& arguments, const Settings& settings, const Target& target,
                   SweepOutcome& outcome, Monitor& monitor) {
  const ProgramSpec spec =
      plan_program(arguments.scene(), settings, target.device, target.renderer);
  const std::unique_ptr<Simulation> run = assemble(ClContext(target.device), spec, settings);
  outcome.device = run->context.device.facts;
  outcome.subject =
      fmt::format("{}, {} {}, {}, {} state, {} per work-item, {} build",
                  spec.users_file ? spec.users_file->name() : settings.scene,
                  format_count(run->count), spec.scene->noun, name_of(target.renderer),
                  name_of(spec.layout), spec.items_per_work_item, name_of(spec.build));
  outcome.details["settings"] = to_json(settings);
  outcome.details["resolved"] = {{"particles", run->count},
                                 {"items_per_work_item", spec.items_per_work_item},
                                 {"state", name_of(spec.layout)},
                                 {"build", name_of(spec.build)},
                                 {"renderer", name_of(target.renderer)}};

  Findings& findings = outcome.findings;
  const Camera camera(settings.camera.value_or(spec.scene->camera), settings.size);
  investigate({.simulation = [&]() -> const Simulation& { return *run; },
               .settings = settings,
               .input = idle_input(camera, *run),
               .sweep = arguments.effort},
              findings, monitor);
  judge(outcome);
  std::ranges::stable_sort(findings.sweeps, std::greater(), [](const KernelSweep& sweep) {
    return sweep.winner ? sweep.best()->result.ms.median : 0;
  });
}

void sweep_any_kernel(const Arguments& arguments, const Settings& settings, const Target& target,
                      SweepOutcome& outcome, Monitor& monitor) {
  const KernelLaunch& launch = *arguments.launch;
  const ClContext context(target.device);
  outcome.device = context.device.facts;
  outcome.subject = settings.kernel->name();
  const KernelStudy study = study_kernel(context, settings, launch, arguments.effort, monitor);
  outcome.findings.sweeps = {study.sweep};
  append(outcome.warnings, study.warnings);
  if (study.sweep.winner) {
    outcome.findings.ceilings = measure_ceilings(context, monitor);
    outcome.findings.evidence = {study.evidence};
    judge(outcome);
    Verdict& verdict = outcome.findings.verdict;
    if (verdict.bound == Bound::unclear && verdict.advice_text.empty() &&
        !(launch.work.bytes && launch.work.flops)) {
      verdict.advice_text = "Give --bytes and --flops to place it on the roofline.";
    }
  }

  const std::string global = LocalSize{launch.global.width, launch.global.height}.name();
  std::vector<std::string> typed(launch.arguments.size());
  std::ranges::transform(launch.arguments, typed.begin(), &ArgumentSpec::text);
  outcome.subject = fmt::format("{} in {}, global size {}, {} build", study.sweep.kernel,
                                settings.kernel->name(), global, name_of(settings.build));
  outcome.details["launch"] = {{"global", global},
                               {"arguments", typed},
                               {"build", name_of(settings.build)},
                               {"build_options", settings.build_options}};
}

void require_sound(const std::vector<KernelSweep>& sweeps,
                   const std::optional<KernelLaunch>& launch) {
  for (const KernelSweep& sweep : sweeps) {
    const auto failed =
        std::ranges::count(sweep.candidates, CaseStatus::failed,
                           [](const Candidate& candidate) { return candidate.result.status; });
    // Someone who names the right size expects others to be wrong.
    if (failed > 0 && !(launch && launch->local)) {
      throw Error("{} gives another output at {} of its local sizes, which were not timed.{}",
                  sweep.kernel, failed,
                  launch ? " If it is written for one size, name that with --local-size or "
                           "reqd_work_group_size. If a buffer is meant to depend on the size, give "
                           "it as scratch: in place of buffer:."
                         : "");
    }
    if (!sweep.winner) {
      const Result& result = sweep.candidates.back().result;
      throw Error("no local size of {} could be timed: {}", sweep.kernel,
                  result.timed() ? "the device's clock gives no time." : result.reason);
    }
  }
}

}  // namespace

void run_sweep(const Arguments& arguments) {
  catch_interrupts();
  Settings settings = arguments.settings;
  SweepOutcome outcome{.details = {{"kernel_file", to_json(settings.kernel)}},
                       .warnings = host_warnings(current_host())};
  if (settings.build == Build::debug)
    outcome.warnings.push_back({"debug-kernel", "Debug kernels: unoptimised."});
  const Target target = choose_target(arguments, settings, outcome.warnings);
  const bool finished = measure_until_interrupted(outcome.warnings, [&](Monitor& monitor) {
    (arguments.launch ? sweep_any_kernel : sweep_a_scene)(arguments, settings, target, outcome,
                                                          monitor);
  });
  publish(arguments, sweep_report(outcome), sweep_markdown(outcome));
  if (!finished) throw Cancelled();
  require_sound(outcome.findings.sweeps, arguments.launch);
}

}  // namespace embers
