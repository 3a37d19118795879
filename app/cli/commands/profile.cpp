#include "base/log.hpp"
#include "base/system/interrupt.hpp"
#include "base/system/system.hpp"
#include "base/system/temporary_folder.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "program/records/recording.hpp"
#include "program/replay/replay.hpp"
#include "report/command_reports.hpp"

namespace embers {
namespace {

// It is made only once there is something to put in it.
void read_capture_folder(Arguments& arguments, Text path) {
  if (path.empty() || path.starts_with('-')) throw InputError("it needs a folder's name.");
  std::filesystem::path existing = std::filesystem::absolute(path);
  std::error_code missing;
  while (!std::filesystem::exists(existing, missing) && existing.has_relative_path())
    existing = existing.parent_path();
  if (!std::filesystem::is_directory(existing, missing))
    throw InputError("{} is not a folder.", existing.string());
  require_writable(existing / "job.json");
  arguments.capture_folder = path;
}

void read_profiled(Arguments& arguments, Words words) {
  if (words.empty())
    throw InputError("profile takes a program to run: embers profile -- ./my-program ARGUMENT...");
  arguments.profiled.assign(words.begin(), words.end());
}

void run_profile(const Arguments& arguments) {
  const TemporaryFolder folder;
  Profile profile;
  const RecordingEnd end = record_program({arguments.profiled, folder.path(), arguments.trace,
                                           arguments.explains || !arguments.capture_folder.empty()},
                                          profile);
  catch_interrupts();
  outlast_closed_pipes();
  if (end.was_told_to_end)
    profile.warnings.push_back(
        {"interrupted", "Embers was told to end, so it measured nothing after the program."});
  measure_until_interrupted(profile.warnings, [&](Monitor& monitor) {
    follow_up({arguments.capture_folder, arguments.explains, !end.was_told_to_end}, profile,
              monitor);
  });
  profile.mistakes = host_mistakes(profile);

  const std::string text = "\n" + profile_markdown(profile);
  std::fputs((stderr_is_terminal() ? without_markup(text) : text).c_str(), stderr);
  bool is_written = std::ranges::count(profile.warnings, "not-written", &Warning::id) == 0;
  try {
    publish(arguments, profile_report(profile), "");
  } catch (const Error& error) {
    log_message(error.what());
    is_written = false;
  }
  throw ProgramEnded{is_written || profile.exit_status != 0 ? end.result : ChildResult{.code = 1}};
}

}  // namespace

const Subcommand profile_command{
    .name = "profile",
    .operands = "-- COMMAND...",
    .help = "Run any OpenCL program, and say where its time goes and why",
    .run = run_profile,
    .examples = {{{"Go from a slow program to its mistakes and its slow lines",
                   "profile -- ./my-program input.dat"},
                  {"Keep a trace for Perfetto, and the costly launches as jobs",
                   "profile --trace trace.json --capture jobs -- python3 blur.py"}}},
    .options =
        {
            json_option,
            trace_option,
            {"--capture", "DIR",
             "Keep the costliest kernels' launches there as job files, with the program's data",
             read_capture_folder},
            {"--explain", "on|off", "Replay the costliest kernels, and name their slow lines (on)",
             [](Arguments& a, Text text) { a.explains = parse_switch(text); }},
        },
    .read_operands = read_profiled,
    .why_no_more = " The program chooses its own device and settings."};

}  // namespace embers
