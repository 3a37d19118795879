#pragma once

#include <functional>
#include <string_view>

#include "base/system/child_process.hpp"
#include "cli/arguments.hpp"
#include "cli/options.hpp"
#include "demo/settings/settings_fields.hpp"
#include "demo/status/status.hpp"
#include "measure/monitor.hpp"

namespace embers {

// Embers is to end as this program did.
struct ProgramEnded {
  ChildResult result;
};

using Words = std::span<const std::string>;

// Each has a file in cli/commands. The parser, the help, the completions and the manual's pages of
// flags are all made from these.
struct Subcommand {
  std::string_view name;  // empty for the window
  std::string_view operands;
  std::string_view help;
  void (*run)(const Arguments&);                            // throws on failure
  std::array<std::array<std::string_view, 2>, 2> examples;  // what each does, and its arguments
  std::vector<Option> options;                              // in the order in which they are read
  bool (*takes)(const Field& setting) = nullptr;
  enum class Jobs { none, watched, fixed, tuned } jobs = Jobs::none;
  void (*read_operands)(Arguments&, Words) = nullptr;  // after the flags
  std::string_view why_no_more;                        // for a flag that it does not take
};

extern const Subcommand window_command, devices_command, bench_command, sweep_command,
    explain_command, fix_command, profile_command, lab_command, compare_command,
    completions_command;

// The window's comes first.
std::span<const Subcommand> subcommands();

inline bool shapes_kernels(const Field& setting) {
  return (setting.traits & beside_kernels) == 0 && setting.key != "interop";
}

struct Flag {
  std::string name;
  std::string_view values;  // empty if it takes none
  std::string_view help;
  std::string_view group;
};

std::vector<Flag> flags_of(const Subcommand& command);
std::string help_text(const Subcommand& command, Scenes scenes);
std::string manual_text(std::string_view form);  // "man" or "markdown"

void print_result(std::string_view text);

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

// The device and renderer that the window would choose. That takes OpenGL, but a command that draws
// nothing runs without it too.
struct Target {
  Device device;
  Renderer renderer;
};

// Puts one launch in the place of a job that has steps: that of --entry, with the data that it
// meets after a second of frames. The data lasts as long as the folder, which is null for any other
// job.
std::unique_ptr<TemporaryFolder> isolate_step(Arguments& arguments);

Target choose_target(const Arguments& arguments, Settings& settings,
                     std::vector<Warning>& warnings);

}  // namespace embers
