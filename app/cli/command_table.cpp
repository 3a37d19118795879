#include "cli/command_table.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"

namespace embers {
namespace {

using Action = Arguments::Action;

constexpr std::string_view kernel_settings =
    "scene preset particles local_size items_per_work_item state set wells camera build "
    "build_options renderer device size seed";

constexpr auto subcommand_table = std::to_array<Subcommand>({
    {Action::run,
     "",
     "",
     "Open the window: OpenCL particles, with the timings of each frame",
     run_demo,
     "",
     {{{"Run a copy of the kernel, which each save reloads",
        "--print-kernel > mine.cl && embers --kernel mine.cl"},
       {"Record ten seconds with the timing overlay",
        "--scene flow --ui overlay --frames 600 --record flow.mp4"}}}},
    {Action::devices,
     "devices",
     "",
     "List the OpenCL devices, and which interop paths work on each",
     run_devices,
     "device",
     {{{"See what this machine has", "devices"},
       {"Check the kernels on each device, for a bug report", "devices --check"}}}},
    {Action::bench,
     "bench",
     "",
     "Measure this machine's ceilings, and the plain way beside Embers' own",
     run_bench,
     "scene particles set build build_options interop device size",
     {{{"Measure every scene, as Markdown to post", "bench"},
       {"Measure one scene at one count, and keep the report",
        "bench --scene flow --particles 4Mi --json flow.json"}}}},
    {Action::sweep,
     "sweep",
     "",
     "Time each local size of a scene's kernels, or of any kernel",
     run_sweep,
     kernel_settings,
     {{{"Find the best local sizes for a scene", "sweep --scene galaxy"},
       {"Race a kernel against its old version",
        "sweep --kernel new.cl --against old.cl --global 1024x1024"}}}},
    {Action::explain,
     "explain",
     "",
     "Name the lines that slow a scene's kernels, or any kernel",
     run_explain,
     kernel_settings,
     {{{"Find the slow lines of your own kernel",
        "explain --kernel mine.cl --entry blur --global 1024x1024"},
       {"Write a scene's source with each line's cost",
        "explain --scene flow --annotate flow.html"}}}},
    {Action::profile,
     "profile",
     "-- COMMAND...",
     "Run any OpenCL program, and say where its time goes and why",
     run_profile,
     "",
     {{{"Go from a slow program to its mistakes and its slow lines",
        "profile -- ./my-program input.dat"},
       {"Keep a trace for Perfetto, and the costly launches as jobs",
        "profile --trace trace.json --capture jobs -- python3 blur.py"}}}},
    {Action::lab,
     "lab",
     "[NAME]",
     "List the labs, or run one: each tests a piece of OpenCL folklore",
     run_lab_command,
     "device",
     {{{"List the labs", "lab"},
       {"Find the corners in a picture of your own", "lab corners --image photo.jpg"}}}},
    {Action::compare,
     "compare",
     "BEFORE AFTER",
     "Compare two reports or screenshots",
     run_compare,
     "",
     {{{"See what changed between two screenshots", "compare old.png new.png"},
       {"Fail a CI job on a slowdown of over 10%",
        "compare old.json new.json --fail-if-slower 10"}}}},
    {Action::completions,
     "completions",
     "bash|zsh|fish",
     "Print a script that completes commands and flags in your shell",
     print_completions,
     "",
     {{{"Complete in bash, from the next shell on",
        "completions bash > ~/.local/share/bash-completion/completions/embers"},
       {"Complete in fish, now", "completions fish | source"}}}},
});

}  // namespace

std::span<const Subcommand> subcommands() { return subcommand_table; }

const Subcommand& subcommand_of(Action action) {
  return *std::ranges::find(subcommand_table, action, &Subcommand::action);
}

std::vector<Flag> flags_of(const Subcommand& command) {
  const Action action = command.action;
  std::vector<Flag> flags;
  if (action == Action::completions) return flags;
  const bool takes_jobs = action == Action::sweep || action == Action::explain;
  const bool takes_kernel = takes_jobs || action == Action::run || action == Action::bench;
  for (const Option& option : command_options()) {
    const std::string_view name = option.flag;
    if (!option.serves.include(action) || ((name == "--kernel" || name == "-I") && !takes_kernel) ||
        (name == "--headless" &&
         (action == Action::compare || action == Action::lab || action == Action::profile)))
      continue;
    flags.push_back({option.flag, option.values, option.help, "Options"});
  }
  if (action == Action::lab)
    flags.push_back({"--size", "N|WxH", "The size of the lab's work", "Options"});
  for (const JobField& field : job_fields()) {
    if (takes_jobs && !field.help.empty())
      flags.push_back({field.flag, field.values, field.help, "For any kernel"});
  }
  const auto keys = split(command.settings, ' ');
  for (const Field& field : settings_fields()) {
    if (action == Action::run || std::ranges::count(keys, field.key) > 0)
      flags.push_back({field.flag(), field.values, field.help, "Settings"});
  }
  if (takes_kernel)
    flags.push_back({"--config", "F",
                     "Settings from a JSON file, a report or a screenshot; flags win", "Settings"});
  return flags;
}

}  // namespace embers
