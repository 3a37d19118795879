#include "base/log.hpp"
#include "base/system/interrupt.hpp"
#include "base/system/system.hpp"
#include "base/system/temporary_folder.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "program/records/recording.hpp"
#include "program/replay/fix_folder.hpp"
#include "program/replay/replay.hpp"
#include "report/command_reports.hpp"

namespace embers {
namespace {

// It is made only once there is something to put in it.
template <auto Member>
void read_output_folder(Arguments& arguments, Text path) {
  if (path.empty() || path.starts_with('-')) throw InputError("it needs a folder's name.");
  std::filesystem::path existing = std::filesystem::absolute(path);
  std::error_code missing;
  while (!std::filesystem::exists(existing, missing) && existing.has_relative_path())
    existing = existing.parent_path();
  if (!std::filesystem::is_directory(existing, missing))
    throw InputError("{} is not a folder.", existing.string());
  require_writable(existing / "job.json");
  arguments.*Member = path;
}

void read_profiled(Arguments& arguments, Words words) {
  if (words.empty())
    throw InputError("profile takes a program to run: embers profile -- ./my-program ARGUMENT...");
  arguments.profiled.assign(words.begin(), words.end());
}

void run_profile(const Arguments& arguments) {
  const bool captures =
      arguments.explains || !arguments.capture_folder.empty() || !arguments.fix_folder.empty();
  const FixRequest& fixing = arguments.fixing;
  if (arguments.fix_folder.empty() && (fixing.is_exact || fixing.is_lossy || fixing.seconds))
    throw InputError(
        "--exact, --lossy and --seconds are for making fixes. Add --fix DIR, or leave them out.");
  if (captures && !arguments.swaps_folder.empty())
    throw InputError(
        "--with only times the program. Use --fix, --capture or --explain on in another run.");
  const TemporaryFolder folder;
  Profile profile;
  const std::vector<layer::Swap> swaps = arguments.swaps_folder.empty()
                                             ? std::vector<layer::Swap>()
                                             : load_swaps(arguments.swaps_folder, profile.warnings);
  const RecordingEnd end = record_program(
      {arguments.profiled, folder.path(), arguments.trace, captures, swaps_text(swaps)}, profile);
  tell_of_swaps(swaps, profile);
  catch_interrupts();
  outlast_closed_pipes();
  if (end.was_told_to_end)
    profile.warnings.push_back(
        {"interrupted", "Embers was told to end, so it measured nothing after the program."});
  measure_until_interrupted(profile.warnings, [&](Monitor& monitor) {
    follow_up({arguments.capture_folder, arguments.explains, !end.was_told_to_end,
               arguments.fix_folder, fixing},
              profile, monitor);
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
                  {"Write patches for its costly kernels, which --with fixes then tries",
                   "profile --fix fixes -- python3 blur.py"}}},
    .options =
        {
            json_option,
            trace_option,
            {"--capture", "DIR",
             "Keep the costliest kernels' launches there as job files, with the program's data",
             read_output_folder<&Arguments::capture_folder>},
            {"--fix", "DIR", "Fix the costliest kernels, and keep a patch and a job for each there",
             [](Arguments& a, Text path) {
               read_output_folder<&Arguments::fix_folder>(a, path);
               a.explains = false;
             }},
            exact_option,
            lossy_option,
            search_seconds_option,
            {"--with", "DIR",
             "Run the program with the fixes from that folder in place of its kernels",
             [](Arguments& a, Text path) {
               if (path.empty()) throw InputError("it needs a folder's name.");
               a.swaps_folder = path;
               a.explains = false;
             }},
            {"--explain", "on|off",
             "Replay the costliest kernels, and name their slow lines (on, but off with --fix)",
             [](Arguments& a, Text text) { a.explains = parse_switch(text); }},
        },
    .read_operands = read_profiled,
    .why_no_more = " The program chooses its own device and settings."};

}  // namespace embers
