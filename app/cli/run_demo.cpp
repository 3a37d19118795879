#include <exception>
#include <functional>

#include "cli/commands.hpp"
#include "cli/console_monitor.hpp"
#include "core/log.hpp"
#include "demo/demo.hpp"
#include "demo/saved_files.hpp"
#include "measure/rates.hpp"
#include "platform/interrupt.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

// Nobody could close a headless run.
constexpr uint64_t headless_frames = 120;
constexpr uint64_t frames_worth_a_diagnosis = 10;

std::string summary_text(const Demo& demo) {
  const Status& status = demo.status();
  const Resolved& run = status.resolved;
  const Summary& summary = demo.history().summary();
  std::string text = fmt::format(
      "{} ({}, driver {})\n{} {}, local size {}, {} build, {}, {}, {} state; {} frames\n",
      status.device().name, status.device().platform, status.device().driver,
      format_count(run.particles), status.noun, local_size_name(run.local_size), name_of(run.build),
      name_of(run.interop), name_of(run.renderer), name_of(run.state), demo.frames());
  if (summary[Timing::frame].count == 0) return text;

  const auto heading = [&](std::string_view title) {
    text += fmt::format("\n{:<12}{:>10}{:>10}\n", title, "median", "p99");
  };
  const auto row = [&](Timing timing) {
    text +=
        fmt::format("  {:<10}{:>10}{:>10}\n", info_of(timing).label,
                    format_duration(summary[timing].median), format_duration(summary[timing].p99));
  };
  heading("Host");
  for (const TimingInfo& timing : timings_between(Timing::frame, Timing::other)) row(timing.id);
  heading("Device");
  for (const KernelWork& work : status.kernels) row(work.kernel);
  row(Timing::draw);
  const Rates rates = rates_of(status, summary);
  text += fmt::format("\n{:.1f} fps (1% low {:.1f}). ", rates.fps, rates.one_percent_low_fps);
  if (status.pace.interactions > 0) {
    text += fmt::format("Gravity does {} interactions/s.\n", format_rate(rates.interactions_per_s));
  } else {
    text += fmt::format(
        "The {} moves {} {}/s{}.\n",
        status.main_kernel() == Timing::step
            ? "step"
            : fmt::format("{} kernel", info_of(status.main_kernel()).label),
        format_rate(rates.particles_per_s), status.noun,
        rates.step_gb_s > 0 ? fmt::format(" and {}B/s", format_rate(rates.step_gb_s * 1e9)) : "");
  }
  for (const Reading& reading : status.readings) {
    if (!reading.text.empty()) text += reading.text + ".\n";
  }
  return text + demo.findings().verdict.text() + "\n";
}

// A scripted run has had no experiments beside its frames, so they come now. Someone who closes the
// window or presses Ctrl-C is not kept waiting for them.
void conclude(Demo& demo, const Arguments& arguments, bool scripted) {
  const bool examines_step = scripted && demo.frames() >= frames_worth_a_diagnosis;
  if (!arguments.diagnoses || interrupted() || (!examines_step && arguments.json.empty())) return;
  try {
    ConsoleMonitor monitor(true);
    demo.conclude(examines_step, monitor);
  } catch (const std::exception& error) {
    log_message("the verdict is incomplete: " + describe(error));
  }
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
void save_timings_of_failed_run(Demo& demo, const Arguments& arguments,
                                const std::exception& error) {
  log_message(fmt::format("the run failed after {} frames.", demo.frames()));
  demo.give_up({"run-failed", "The run failed: " + describe(error)});
  try {
    do_all({[&] { demo.commit_csv(); }, [&] { demo.commit_trace(); },
            [&] { publish(arguments, demo.report(), ""); }});
  } catch (const std::exception& second) {
    log_message(describe(second));
  }
}

}  // namespace

void run_demo(const Arguments& arguments) {
  if (!arguments.state_file.empty()) require_saveable(arguments.settings.particles.value_or(0));
  const uint64_t frames =
      arguments.frames.value_or(arguments.headless ? headless_frames : UINT64_MAX);
  catch_interrupts();
  Demo demo(arguments.settings, {.headless = arguments.headless,
                                 .paced = !arguments.frames && !arguments.headless,
                                 .diagnoses = arguments.diagnoses,
                                 .device_is_saved = arguments.device_is_saved,
                                 .interop_is_saved = arguments.interop_is_saved,
                                 .csv = arguments.csv,
                                 .trace = arguments.trace});
  try {
    while (demo.frames() < frames && !interrupted() && demo.frame()) {
    }
    demo.settle();
  } catch (const std::exception& error) {
    save_timings_of_failed_run(demo, arguments, error);
    throw;
  }

  conclude(demo, arguments, demo.frames() == frames);
  do_all({[&] { demo.commit_csv(); }, [&] { demo.commit_trace(); },
          [&] {
            if (!arguments.screenshot.empty()) demo.save_screenshot(arguments.screenshot);
          },
          [&] {
            if (!arguments.state_file.empty()) save_state(demo.simulation(), arguments.state_file);
          },
          [&] { publish(arguments, demo.report(), summary_text(demo)); }});
}

}  // namespace embers
