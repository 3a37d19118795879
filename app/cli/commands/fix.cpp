#include "kernel/fix/fix.hpp"

#include "base/numbers.hpp"
#include "base/system/interrupt.hpp"
#include "cli/commands.hpp"
#include "kernel/worker/messages.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/fix_report.hpp"
#include "report/markdown.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

void run_fix(const Arguments& arguments) {
  catch_interrupts();
  if (!arguments.job) check_job({});
  const Job& job = arguments.job.value();
  if (!job.tuned.empty())
    throw InputError(
        "'fix' takes one version of a kernel. Tune with 'sweep', then give the best values with "
        "-D.");
  Settings settings = arguments.settings;
  std::vector<Warning> warnings;
  const Device device = choose_target(arguments, settings, warnings).device;
  FixOutcome outcome{job.entry};
  bool finished = false;
  try {
    finished = measure_until_interrupted(warnings, [&](Monitor& monitor) {
      fix_job(device, job, arguments.fixing, monitor, outcome);
    });
  } catch (const Loss& loss) {
    throw Error("the kernel was not timed: {}", loss.what());
  }
  if (!finished && !outcome.fix)
    outcome.obstacle = "the search was interrupted before it had found and checked one";
  append(warnings, outcome.warnings);
  append(warnings, host_warnings(current_host()));

  if (outcome.fix) {
    if (!arguments.patch_file.empty()) write_file(arguments.patch_file, outcome.fix->patch.diff());
    if (!arguments.fixed_file.empty())
      write_file(arguments.fixed_file, outcome.fix->patch.fixed_source(arguments.fixed_file));
    save_job_if_asked(outcome.fix->job, arguments.saved_job);
  } else if (!arguments.patch_file.empty() || !arguments.fixed_file.empty() ||
             !arguments.saved_job.empty()) {
    warnings.push_back({"not-written", "With no fix, no patch, source or job was written."});
  }
  Json report = report_header(device.facts);
  report.update({{"kernel", outcome.kernel}, {"kernel_file", to_json(settings.kernel)}});
  report.update(fix_entry(outcome));
  report["warnings"] = to_json(warnings);
  publish(
      arguments, report,
      device_markdown(device.facts) + ".\n" + fix_markdown(outcome) + warnings_markdown(warnings));
  if (arguments.json != "-") print_result(diff_markdown(outcome));
  if (!finished && !outcome.fix) throw Cancelled();
  if (finished && !outcome.ms) throw Error("the kernel was not timed: {}.", outcome.obstacle);
}

}  // namespace

const Subcommand fix_command{
    .name = "fix",
    .help = "Rewrite any kernel to be faster, check it, and print the patch",
    .run = run_fix,
    .examples = {{{"Find a faster version of your own kernel",
                   "fix --kernel mine.cl --entry blur --global 1024x1024"},
                  {"Keep it as a patch, with results that are the same bit for bit",
                   "fix --job blur.json --exact --patch blur.patch"}}},
    .options =
        {
            json_option,
            include_option,
            kernel_option,
            config_option,
            job_option,
            {"--patch", "F", "Write the fix as a diff, for git apply or patch -p1",
             read_output<&Arguments::patch_file>},
            {"--write", "F.cl", "Write the fixed source", read_output<&Arguments::fixed_file>},
            {"--save-job", "F", "Write the fixed kernel and its launch as a job file",
             read_output<&Arguments::saved_job>},
            exact_option,
            lossy_option,
            search_seconds_option,
        },
    .takes =
        [](const Field& setting) {
          return shapes_kernels(setting) &&
                 ((setting.traits & of_scene) == 0 || setting.key == "local_size");
        },
    .jobs = Subcommand::Jobs::fixed};

}  // namespace embers
