#include "cli/commands.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/error.hpp"
#include "base/files/output_file.hpp"
#include "base/log.hpp"
#include "base/system/foreground_process.hpp"
#include "base/system/standard_output.hpp"
#include "base/text.hpp"
#include "cli/command_table.hpp"
#include "cli/console_monitor.hpp"
#include "demo/run/kernel_trial.hpp"
#include "demo/scenes/user_kernel.hpp"
#include "interop/trial.hpp"
#include "kernel/worker/worker.hpp"
#include "report/report.hpp"

namespace embers {

namespace {

void print_result(std::string_view text) {
  fmt::print(results_stream(), "{}", text);
  if (std::fflush(results_stream()) != 0) throw Error("cannot write to stdout.");
}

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

// OpenCL-CLHPP throws from a few functions that it declares noexcept.
[[noreturn]] void exit_with_reason() {
  try {
    if (const std::exception_ptr reason = std::current_exception()) std::rethrow_exception(reason);
  } catch (const std::exception& error) {
    log_message(with_way_out(error));
    std::_Exit(1);
  }
  std::abort();
}

}  // namespace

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

void print_kernel(const Arguments& arguments) { print_result(printable_kernel(arguments.scene())); }

void print_completions(const Arguments& arguments) {
  print_result(completion_script(arguments.shell, arguments.scenes));
}

void run_kernel_trial(const Arguments& arguments) {
  serve_kernel_trial(arguments.scenes, *arguments.child_device);
}

void run_own_trial(const Arguments& arguments) {
  run_trial(*arguments.child_device, arguments.settings.interop, arguments.headless);
}

void run_worker(const Arguments& arguments) { serve_requests(arguments.child_device); }

int run_command_line(int argc, const char* const* argv, Scenes scenes) {
  prepare_process();
  std::set_terminate(exit_with_reason);
  try {
    auto arguments = parse_arguments(argc, argv, scenes);
    if (arguments && arguments->settings.kernel && !arguments->job) keep_printf_apart(*arguments);
    // A profiled program must get the environment as it was.
    if (arguments && arguments->action != Action::profile) spread_driver_threads();
    if (arguments) arguments->command(*arguments);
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
