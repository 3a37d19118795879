#include "kernel/explain/explain.hpp"

#include "base/files/output_file.hpp"
#include "base/system/interrupt.hpp"
#include "cli/commands.hpp"
#include "demo/experiments/investigation.hpp"
#include "demo/frame/frame.hpp"
#include "demo/scenes/plan.hpp"
#include "kernel/sweep/job_sweep.hpp"
#include "kernel/worker/messages.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/explanation_report.hpp"
#include "report/markdown.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

void run_explain(const Arguments& arguments) {
  catch_interrupts();
  if (arguments.job && !arguments.job->tuned.empty())
    throw InputError(
        "'explain' takes one version of a kernel. Tune with 'sweep', then give the best values "
        "with -D.");
  Settings settings = arguments.settings;
  std::vector<Warning> warnings;
  const Target target = choose_target(arguments, settings, warnings);
  const DeviceFacts& device = target.device.facts;
  Measurements measured;
  std::optional<Ceilings>& ceilings = measured.ceilings;
  std::vector<Explanation> explanations;
  std::string failure;
  const bool finished = measure_until_interrupted(warnings, [&](Monitor& monitor) {
    try {
      if (arguments.job) {
        explain_job(target.device, *arguments.job, ceilings, monitor, explanations.emplace_back());
        return save_job_if_asked(*arguments.job, arguments.saved_job);
      }
      const auto run = assemble(
          ClContext(target.device),
          plan_program(arguments.scene(), settings, target.device, target.renderer), settings);
      const Camera camera(settings.camera.value_or(run->home), settings.size);
      explain_scene({.simulation = [&]() -> const Simulation& { return *run; },
                     .settings = settings,
                     .input = idle_input(camera, *run)},
                    measured, monitor, explanations, arguments.scene_kernel);
    } catch (const Loss& loss) {
      failure = loss.what();
    }
  });
  for (const Explanation& explanation : explanations) {
    append(warnings, explanation.warnings);
    if (!failure.empty() && std::ranges::count(explanation.errors, "barrier", &KernelError::id) > 0)
      failure = "it crashed or hung on the device. Mend the barrier first.";
    if (!explanation.evidence && failure.empty() && !explanation.errors.empty())
      failure =
          "it leaves its memory. Mend that, or give it larger buffers or the --local-size that it "
          "is written for.";
  }
  if (!explanations.empty() && explanations.front().evidence)
    append(warnings, clock_warnings(device, ceilings,
                                    explanations.front().evidence.value_or(Evidence()).whole));
  append(warnings, host_warnings(current_host()));
  log_printing(warnings);

  Json report = explanation_report(device, explanations, ceilings);
  report.update({{"kernel_file", to_json(settings.kernel)}, {"warnings", to_json(warnings)}});
  if (!arguments.annotated.empty())
    write_file(arguments.annotated, annotated_source(device, explanations));
  publish(arguments, report,
          explanation_markdown(device, explanations) + warnings_markdown(warnings));
  if (!finished) throw Cancelled();
  if (!failure.empty()) throw Error("the kernel was not timed: {}", failure);
}

}  // namespace

const Subcommand explain_command{
    .name = "explain",
    .help = "Name the lines that slow a scene's kernels, or any kernel",
    .run = run_explain,
    .examples = {{{"Find the slow lines of your own kernel",
                   "explain --kernel mine.cl --entry blur --global 1024x1024"},
                  {"Write a scene's source with each line's cost",
                   "explain --scene flow --annotate flow.html"}}},
    .options =
        {
            json_option,
            headless_option,
            include_option,
            kernel_option,
            config_option,
            job_option,
            save_job_option,
            {"--annotate", "F.html", "Write the source with each line's cost, as one page",
             read_output<&Arguments::annotated>},
        },
    .takes = shapes_kernels,
    .jobs = Subcommand::Jobs::fixed};

}  // namespace embers
