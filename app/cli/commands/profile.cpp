#include "base/log.hpp"
#include "base/system/interrupt.hpp"
#include "base/system/system.hpp"
#include "base/system/temporary_folder.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "program/records/recording.hpp"
#include "program/replay/follow_up.hpp"
#include "report/profile_report.hpp"

namespace embers {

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

}  // namespace embers
