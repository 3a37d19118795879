#include "cli/commands.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/error.hpp"
#include "base/files/output_file.hpp"
#include "base/log.hpp"
#include "base/system/child_link.hpp"
#include "base/system/foreground_process.hpp"
#include "base/system/standard_output.hpp"
#include "base/text.hpp"
#include "cli/console_monitor.hpp"
#include "demo/run/dry_run.hpp"
#include "demo/sharing/path_trials.hpp"
#include "kernel/worker/worker_link.hpp"
#include "report/report.hpp"

namespace embers {

namespace {

std::string with_way_out(const std::exception& error) {
  const bool from_driver =
      dynamic_cast<const cl::Error*>(&error) != nullptr && !is_out_of_memory(error);
  return describe(error) + (from_driver ? " The device may have been reset or lost. Try again, or "
                                          "choose another from 'embers devices'."
                                        : "");
}

// A scene's kernel runs in this process, and the user's own may print.
void keep_printf_apart(Arguments& arguments) {
  divert_stdout();
  for (auto* path : {&arguments.json, &arguments.csv, &arguments.trace, &arguments.screenshot,
                     &arguments.state_file, &arguments.video})
    *path = undiverted(*path);
}

bool takes_field(Subcommand::Jobs jobs, JobField::Use use) {
  using enum Subcommand::Jobs;
  switch (use) {
    case JobField::Use::always:
      return jobs != none;
    case JobField::Use::measuring:
      return jobs >= fixed;
    case JobField::Use::tuning:
      return jobs == tuned;
    case JobField::Use::watching:
      break;
  }
  return jobs == watched;
}

// OpenCL-CLHPP throws from a few functions that it declares noexcept.
template <bool IsChild>
[[noreturn]] void exit_with_reason() {
  try {
    if (const std::exception_ptr reason = std::current_exception()) std::rethrow_exception(reason);
  } catch (const std::exception& error) {
    IsChild ? tell_parent({{"error", describe(error)}}) : log_message(with_way_out(error));
    std::_Exit(1);
  }
  std::abort();
}

// It ends without the drivers' own clean-up, which may wait for a kernel.
[[noreturn]] void serve_as_child(std::string_view role, std::string_view index, Scenes scenes) try {
  std::set_terminate(exit_with_reason<true>);
  divert_stdout();
  end_with_parent();
  spread_driver_threads();
  const size_t device = parse_count(index, 0, kibi);
  if (role == "trial") serve_path_trial(device);
  if (role == "dry-run") serve_dry_run(scenes, device);
  if (role == "prober") set_environment("POCL_WORK_GROUP_SPECIALIZATION", "0");
  if (role == "worker" || role == "prober") serve_launches(device);
  std::_Exit(0);
} catch (const std::exception&) {
  exit_with_reason<true>();
}

}  // namespace

std::span<const Subcommand> subcommands() {
  static const std::array all{window_command,  devices_command,    bench_command,   sweep_command,
                              explain_command, fix_command,        profile_command, lab_command,
                              compare_command, completions_command};
  return all;
}

std::vector<Flag> flags_of(const Subcommand& command) {
  std::vector<Flag> flags;
  for (const Option& option : command.options)
    flags.push_back({std::string(option.flag), option.values, option.help, "Options"});
  for (const JobField& field : job_fields()) {
    if (takes_field(command.jobs, field.use) && !field.help.empty())
      flags.push_back({field.flag, field.values, field.help, "For any kernel"});
  }
  for (const Field& field : settings_fields()) {
    if (command.takes != nullptr && command.takes(field))
      flags.push_back({field.flag(), field.values, field.help, "Settings"});
  }
  return flags;
}

void print_result(std::string_view text) {
  fmt::print(results_stream(), "{}", text);
  if (std::fflush(results_stream()) != 0) throw Error("cannot write to stdout.");
}

bool measure_until_interrupted(std::vector<Warning>& warnings,
                               const std::function<void(Monitor&)>& work) {
  try {
    ConsoleMonitor monitor;
    work(monitor);
    return true;
  } catch (const Cancelled&) {
    warnings.push_back({"interrupted", "This was interrupted, so its results are incomplete."});
    return false;
  }
}

void log_printing(const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) {
    if (warning.id == "kernel-prints") log_message("warning: " + warning.text);
  }
}

void publish(const Arguments& arguments, const Json& report, std::string_view text) {
  const bool to_stdout = arguments.json == "-";
  if (!to_stdout && !arguments.json.empty()) write_file(arguments.json, report_text(report));
  if (to_stdout) return print_result(report_text(report));
  print_result(results_go_to_terminal() ? without_markup(text) : text);
}

int run_command_line(int argc, const char* const* argv, Scenes scenes) {
  prepare_process();
  std::set_terminate(exit_with_reason<false>);
  // Embers runs the first itself, and the installation the second.
  if (argc == 4 && std::string_view(argv[1]) == "child") serve_as_child(argv[2], argv[3], scenes);
  try {
    const bool is_manual = argc == 3 && std::string_view(argv[1]) == "manual";
    if (is_manual) print_result(manual_text(argv[2]));
    auto arguments = is_manual ? std::nullopt : parse_arguments(argc, argv, scenes);
    if (!arguments) return 0;
    if (arguments->settings.kernel && !arguments->job) keep_printf_apart(*arguments);
    // A profiled program must get the environment as it was.
    if (arguments->profiled.empty()) spread_driver_threads();
    const auto step_data = isolate_step(*arguments);
    arguments->command->run(*arguments);
    return 0;
  } catch (const ProgramEnded& ended) {
    return end_like(ended.result);
  } catch (const InputError& error) {
    log_message(error.what());
    return 2;
  } catch (const std::exception& error) {
    log_message(with_way_out(error));
    return 1;
  }
}

}  // namespace embers
