#pragma once

#include <functional>
#include <string_view>

#include "base/system/child_process.hpp"
#include "cli/arguments.hpp"
#include "demo/settings/settings_fields.hpp"
#include "demo/status/status.hpp"
#include "measure/monitor.hpp"

namespace embers {

// Embers is to end as this program did.
struct ProgramEnded {
  ChildResult result;
};

// One file each. They throw on failure.
void run_demo(const Arguments& arguments);
void run_devices(const Arguments& arguments);
void run_bench(const Arguments& arguments);
void run_sweep(const Arguments& arguments);
void run_explain(const Arguments& arguments);
void run_profile(const Arguments& arguments);  // it ends in a ProgramEnded
void run_lab_command(const Arguments& arguments);
void run_compare(const Arguments& arguments);

void print_kernel(const Arguments& arguments);
void print_completions(const Arguments& arguments);
void run_kernel_trial(const Arguments& arguments);
void run_own_trial(const Arguments& arguments);
void run_worker(const Arguments& arguments);

// False, with a warning added, if Ctrl-C stopped it. What it has so far is still worth publishing.
bool measure_until_interrupted(std::vector<Warning>& warnings,
                               const std::function<void(Monitor&)>& work);

// What a kernel has printed goes to stderr too.
void log_printing(const std::vector<Warning>& warnings);

// Prints `text` and writes the report where --json says. With `--json -`, stdout has the report
// alone.
void publish(const Arguments& arguments, const Json& report, std::string_view text);

// The whole program; returns its exit status.
int run_command_line(int argc, const char* const* argv, Scenes scenes = built_in_scenes());

}  // namespace embers
