#include <fmt/format.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "base/system/interrupt.hpp"
#include "cli/commands.hpp"
#include "demo/experiments/investigation.hpp"
#include "demo/frame/frame.hpp"
#include "demo/scenes/plan.hpp"
#include "kernel/sweep/job_sweep.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/command_reports.hpp"
#include "report/measurements_report.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

void judge(SweepOutcome& outcome, bool user_counts) {
  Measurements& measured = outcome.measured;
  if (measured.evidence.empty()) return;
  append(outcome.warnings, reconcile(measured));
  const Evidence& evidence = measured.evidence.front();
  outcome.point = roofline_point(evidence.work, evidence.whole.median, *measured.ceilings);
  measured.verdict = judge_kernels(measured);
  append(outcome.warnings, clock_warnings(outcome.device, measured.ceilings, evidence.whole));
  Verdict& verdict = measured.verdict;
  if (user_counts && verdict.bound == Bound::unclear && verdict.advice_text.empty() &&
      !(evidence.work.bytes && evidence.work.flops))
    verdict.advice_text = "Give --bytes and --flops to place it on the roofline.";
}

void sweep_a_scene(const Arguments& arguments, const Settings& settings, const Target& target,
                   SweepOutcome& outcome, Monitor& monitor) {
  ProgramSpec spec = plan_program(arguments.scene(), settings, target.device, target.renderer);
  spec.is_seen = false;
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

  Measurements& measured = outcome.measured;
  const Camera camera(settings.camera.value_or(run->home), settings.size);
  investigate({.simulation = [&]() -> const Simulation& { return *run; },
               .settings = settings,
               .input = idle_input(camera, *run),
               .sweep = arguments.effort},
              measured, monitor);
  std::ranges::stable_sort(measured.sweeps, std::greater(), [](const KernelSweep& sweep) {
    return sweep.winner ? sweep.best()->result.ms.median : 0;
  });
}

void require_sound(const KernelSweep& sweep) {
  if (const auto failed = sweep.failures(); !failed.empty())
    throw Error("{} gives another output at {} of its local sizes, which were not timed.",
                sweep.kernel, failed.size());
  require_winner(sweep);
}

void run_sweep(const Arguments& arguments) {
  catch_interrupts();
  Settings settings = arguments.settings;
  SweepOutcome outcome{.details = {{"kernel_file", to_json(settings.kernel)}}};
  if (settings.build == Build::debug)
    outcome.warnings.push_back({"debug-kernel", "Debug kernels: unoptimised."});
  const Target target = choose_target(arguments, settings, outcome.warnings);
  outcome.device = target.device.facts;
  const bool finished = measure_until_interrupted(outcome.warnings, [&](Monitor& monitor) {
    if (arguments.job) sweep_job(arguments, target.device, outcome, monitor);
    if (!arguments.job) sweep_a_scene(arguments, settings, target, outcome, monitor);
    judge(outcome, arguments.job.has_value());
  });
  append(outcome.warnings, host_warnings(current_host()));
  log_printing(outcome.warnings);
  publish(arguments, sweep_report(outcome), sweep_markdown(outcome));
  if (!finished) throw Cancelled();
  if (arguments.job) return require_sound_job(*arguments.job, outcome);
  for (const KernelSweep& sweep : outcome.measured.sweeps) require_sound(sweep);
}

}  // namespace

const Subcommand sweep_command{
    .name = "sweep",
    .help = "Time each local size of a scene's kernels, or of any kernel",
    .run = run_sweep,
    .examples = {{{"Find the best local sizes for a scene", "sweep --scene galaxy"},
                  {"Race a kernel against its old version",
                   "sweep --kernel new.cl --against old.cl --global 1024x1024"}}},
    .options =
        {
            json_option,
            headless_option,
            include_option,
            kernel_option,
            config_option,
            job_option,
            save_job_option,
            {"--seconds", "S", "Longest time to sample each kernel",
             [](Arguments& a, Text text) { a.effort.seconds = parse_real(text, 0, 3600); }},
            {"--exhaustive", "", "Try many more sizes, and never stop early",
             [](Arguments& a, Text) { a.effort.exhaustive = true; }},
            save_output_option,
            {"--against", "OLD.cl",
             "Race the kernel against this version, and compare their outputs",
             [](Arguments& a, Text path) { a.against.kernel = read_kernel(a, path); }},
            {"--against-entry", "NAME", "The old version's __kernel, if it has another name",
             [](Arguments& a, Text name) { a.against.entry = trim(name); }},
            {"--against-global", "X[xY[xZ]]", "The old version's global size, if it has another",
             [](Arguments& a, Text text) { a.against.global = trim(text); }},
            {"--against-local-size", "X[xY[xZ]]",
             "The local size that the old version is written for",
             [](Arguments& a, Text text) { a.against.local = trim(text); }},
        },
    .takes = shapes_kernels,
    .jobs = Subcommand::Jobs::tuned};

}  // namespace embers
