#include "demo/window/demo.hpp"

#include <exception>
#include <functional>

#include "base/log.hpp"
#include "base/system/interrupt.hpp"
#include "cli/commands.hpp"
#include "cli/console_monitor.hpp"
#include "demo/run/saved_files.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/scenes/user_kernel.hpp"
#include "demo/status/rates.hpp"
#include "kernel/sweep/job_sweep.hpp"
#include "report/report.hpp"
#include "report/table.hpp"

namespace embers {
namespace {

// Nobody could close a headless run.
constexpr uint64_t headless_frames = 120;
constexpr uint64_t frames_worth_a_diagnosis = 10;

std::string summary_text(const LiveRun& live) {
  const Status& status = live.status();
  const Resolved& run = status.resolved;
  const Summary& summary = live.history().summary();
  std::string text = fmt::format(
      "{} ({}, driver {})\n{} {}, local size {}, {} build, {}, {}{}; {} frames\n",
      status.device().name, status.device().platform, status.device().driver,
      format_count(run.particles), status.noun, status.kernels.front().size_name(),
      name_of(run.build), name_of(run.interop), name_of(run.renderer),
      status.is_job ? "" : fmt::format(", {} state", name_of(run.state)), live.frames());
  if (summary[Timing::frame].count == 0) return text;

  const auto table = [&](const char* title, std::span<const TimingInfo> timings) {
    std::vector<Row> rows{{title, "median", "p99"}};
    for (const TimingInfo& timing : timings)
      rows.push_back({std::string(timing.label), format_duration(summary[timing.id].median),
                      format_duration(summary[timing.id].p99)});
    text += table_of(rows);
  };
  table("Host", host_timings);
  table("Device", status.device_timings());
  const Rates rates = rates_of(status, summary);
  text += fmt::format("\n{:.1f} fps (1% low {:.1f}). The {} kernel ", rates.fps,
                      rates.one_percent_low_fps, status.kernels.front().name);
  if (rates.interactions_per_s > 0) {
    text += fmt::format("does {} interactions/s.\n", format_rate(rates.interactions_per_s));
  } else {
    text += fmt::format("{} {} {}/s{}.\n", status.is_job ? "runs" : "moves",
                        format_rate(rates.particles_per_s), rates.noun,
                        rates.kernel_gb_s > 0
                            ? fmt::format(" and {}B/s", format_rate(rates.kernel_gb_s * 1e9))
                            : "");
  }
  for (const Reading& reading : status.readings) {
    if (!reading.text.empty()) text += reading.text + ".\n";
  }
  return text + live.measured().verdict.text() + "\n";
}

// A scripted run has had no experiments beside its frames, so they come now. Someone who closes the
// window or presses Ctrl-C is not kept waiting for them.
void conclude(LiveRun& live, const Arguments& arguments, bool scripted) try {
  const bool diagnoses = scripted && live.frames() >= frames_worth_a_diagnosis;
  if (!arguments.diagnoses || interrupted() || (!diagnoses && arguments.json.empty())) return;
  ConsoleMonitor monitor(true);
  live.conclude(diagnoses, monitor);
} catch (const std::exception& error) {
  log_message("the verdict is incomplete: " + describe(error));
}

// One file that cannot be written does not cost the user the others.
void do_all(std::initializer_list<std::function<void()>> jobs) {
  std::exception_ptr first_failure;
  for (const auto& job : jobs) {
    try {
      job();
    } catch (const std::exception& error) {
      if (first_failure) log_message(describe(error));
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

// The picture and the particles are gone with the device, but the timings up to there are not.
void save_timings_of_failed_run(LiveRun& live, const Arguments& arguments,
                                const std::exception& error) {
  log_message(fmt::format("the run failed after {} frames.", live.frames()));
  live.give_up({"run-failed", "The run failed: " + describe(error)});
  try {
    do_all({[&] { live.recorder().commit_csv(); }, [&] { live.recorder().commit_trace(); },
            [&] { publish(arguments, live.report(), ""); }});
  } catch (const std::exception& second) {
    log_message(describe(second));
  }
}

// OpenCL cannot stop a kernel, and the driver's own clean-up would wait for it.
[[noreturn]] void abandon_run(LiveRun& live, const Arguments& arguments) {
  save_timings_of_failed_run(live, arguments, Error("a kernel did not end."));
  log_message("a kernel was still running long after the window was closed.");
  std::_Exit(1);
}

// Until the run ends well, the remembered settings are marked as suspect.
std::unique_ptr<Demo> open_demo(const Arguments& arguments) {
  DemoOptions options{.scenes = arguments.scenes,
                      .headless = arguments.headless,
                      .live = arguments.live,

                      .device_is_saved = arguments.device_is_saved,
                      .interop_is_saved = arguments.interop_is_saved,
                      .csv = arguments.csv,
                      .trace = arguments.trace,
                      .video = arguments.video,
                      .memory = arguments.memory,
                      .unremembered = arguments.unremembered,
                      .size_is_free = arguments.live && !arguments.size_is_named &&
                                      arguments.settings.size == Settings().size,
                      .offered = arguments.carried && !arguments.settings.kernel && arguments.live
                                     ? arguments.config_file
                                     : "",
                      .shares_source = arguments.shares_source,
                      .needs_window = !arguments.screenshot.empty(),
                      .abandon = [&](LiveRun& live) { abandon_run(live, arguments); }};
  if (arguments.unremembered) arguments.memory.save(Memory::Outcome::running);
  try {
    return std::make_unique<Demo>(arguments.settings, options);
  } catch (const std::exception&) {
    if (arguments.unremembered) arguments.memory.save(Memory::Outcome::closed);  // the flags failed
    throw;
  }
}

void remember(Demo& demo) {
  const LiveRun& live = demo.run();
  // The first frame or two after a change may be slow only because the driver compiles in them.
  const Stats& work = live.history().latest()[Timing::work];
  const bool crawled =
      work.count >= 3 ? work.median > Memory::crawl_ms : work.min > 20 * Memory::crawl_ms;
  demo.memory().save(crawled ? Memory::Outcome::crawled : Memory::Outcome::closed);
}

void run_demo(const Arguments& arguments) {
  const std::shared_ptr<const JobScene>& job = arguments.settings.job;
  if (arguments.prints_kernel) {
    if (job && !arguments.carried)
      throw InputError("--print-kernel is for a scene, or for the screenshot of --config.");
    return print_result(arguments.carried
                            ? arguments.carried->text(arguments.settings.build_options)
                            : printable_kernel(arguments.scene()));
  }
  if (job && !arguments.state_file.empty())
    throw InputError(
        "--save-state is for a scene. For a job's argument, give --save-output NAME=F.npy.");
  if (!arguments.state_file.empty()) require_saveable(arguments.settings.particles.value_or(0));
  const uint64_t frames =
      arguments.frames.value_or(arguments.headless ? headless_frames : UINT64_MAX);
  if (!arguments.video.empty() && !arguments.live) require_recordable(arguments.video, frames);
  catch_interrupts();
  const std::unique_ptr<Demo> opened = open_demo(arguments);
  Demo& demo = *opened;
  LiveRun& live = demo.run();
  live.save_outputs(arguments.saved_outputs, true);
  if (job) save_job_if_asked(job->set_as(arguments.settings), arguments.saved_job);
  try {
    while (live.frames() < frames && !interrupted() && demo.frame()) {
    }
    live.settle();
    if (arguments.live) remember(demo);
  } catch (const std::exception& error) {
    save_timings_of_failed_run(live, arguments, error);
    demo.finish_video();
    throw;
  }

  conclude(live, arguments, live.frames() == frames);
  do_all({[&] { live.recorder().commit_csv(); }, [&] { live.recorder().commit_trace(); },
          [&] { demo.finish_video(); },
          [&] {
            if (!arguments.screenshot.empty()) demo.save_screenshot(arguments.screenshot);
          },
          [&] {
            if (!arguments.state_file.empty()) save_state(live.simulation(), arguments.state_file);
          },
          [&] { live.save_outputs(arguments.saved_outputs); },
          [&] { publish(arguments, live.report(), summary_text(live)); }});
}

}  // namespace

const Subcommand window_command{
    .name = "",
    .help = "Open the window: OpenCL particles, with the timings of each frame",
    .run = run_demo,
    .examples = {{{"Run a copy of the kernel, which each save reloads",
                   "--print-kernel > mine.cl && embers --kernel mine.cl"},
                  {"Record ten seconds with the timing overlay",
                   "--scene flow --ui overlay --frames 600 --record flow.mp4"}}},
    .options =
        {
            json_option,
            headless_option,
            include_option,
            kernel_option,
            config_option,
            job_option,
            save_job_option,
            save_output_option,
            {"--trust", "", "Run the kernel in the screenshot of --config without asking",
             [](Arguments& a, Text) { a.is_trusted = true; }},
            {"--share-source", "on|off",
             "Put your kernel's source and data files into screenshots (on)",
             [](Arguments& a, Text text) { a.shares_source = parse_switch(text); }},
            {"--print-kernel", "",
             "Print the scene's kernel, as a start for --kernel, or that of --config",
             [](Arguments& a, Text) { a.prints_kernel = true; }},
            {"--frames", "N",
             "Run N frames of one step each, with no fps limit, then exit (with --headless, 120)",
             [](Arguments& a, Text text) { a.frames = parse_count(text, 0, gibi); }},
            {"--diagnose", "on|off",
             "After --frames or --headless, run the experiments behind the verdict (on)",
             [](Arguments& a, Text text) { a.diagnoses = parse_switch(text); }},
            {"--screenshot", "F.png", "Save the last picture, with the report inside",
             read_output<&Arguments::screenshot>},
            {"--record", "F.mp4|F.webm|F.gif", "Record the window, through ffmpeg",
             [](Arguments& a, Text path) {
               require_recordable(path);
               read_output<&Arguments::video>(a, path);
             }},
            {"--fresh", "", "Start without the settings that the window remembers"},
            {"--csv", "F", "Write the timings, a row for each frame", read_output<&Arguments::csv>},
            trace_option,
            {"--save-state", "F.csv", "Write the particles on exit, 16Mi at most",
             read_output<&Arguments::state_file>},
        },
    .takes = [](const Field&) { return true; },
    .jobs = Subcommand::Jobs::watched};

}  // namespace embers
