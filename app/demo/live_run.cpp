#include "demo/live_run.hpp"

#include "demo/blank_picture.hpp"
#include "demo/kernel_trial.hpp"
#include "diagnose/warnings.hpp"
#include "interop/device_choice.hpp"
#include "report/explanation_report.hpp"
#include "report/findings_report.hpp"
#include "report/lab_report.hpp"
#include "report/report.hpp"

namespace embers {

LiveRun::LiveRun(Settings settings, const DemoOptions& options, Surface& surface, Attendant& window)
    : scenes_(options.scenes),
      surface_(surface),
      window_(window),
      settings_(std::move(settings)),
      engine_(scenes_, painter_, options.headless, window, [this] { investigator_.stop(); }),
      recorder_(options.csv, options.trace, kernel_columns(scenes_)) {
  settings_.size = surface.size();
  if (options.device_is_saved)
    start_warnings_ = forgive_device(settings_, engine_.status().devices, engine_.status().gl);
  if (options.interop_is_saved) append(start_warnings_, engine_.forgive_interop(settings_));
  if (options.live && settings_.kernel) {
    KernelTrial trial(
        settings_, choose_device(engine_.status().devices, settings_.device, engine_.status().gl));
    window.begin_stage("Compiling and trying " + settings_.kernel->name());
    window.aside([&] { trial.require_passed(); });
  }
  append(start_warnings_, engine_.start(settings_));
  adopt(settings_);
  surface.set_vsync(settings_.vsync);
  refresh();
}

void LiveRun::apply(Settings settings) {
  find_scene(scenes_, settings.scene).file_local_sizes(settings);
  std::vector<SettingChange> changes = timing_changes(settings_, settings);
  if (!changes.empty()) since_change_ = {};
  engine_.apply(settings);
  if (settings.vsync != settings_.vsync) surface_.set_vsync(settings.vsync);
  const bool only_main_size = settings.named_local_sizes == settings_.named_local_sizes;
  adopt(std::move(settings));
  if (changes.empty()) return;

  // "auto" says little in a screenshot.
  SettingChange& change = changes.front();
  if (change.what == "local size" && only_main_size)
    change = {change.what, local_size_name(status_.resolved.local_size),
              local_size_name(simulation().local_sizes.front())};
  if (change.what == "particles")
    change = {change.what, format_count(status_.resolved.particles),
              format_count(simulation().count)};
  mark(std::move(change));
}

void LiveRun::adopt(Settings settings) {
  settings_ = std::move(settings);
  look.exposure_stops = settings_.exposure_stops;
  look.glow = settings_.glow;
  investigator_.follow(settings_, paused_);
}

void LiveRun::restart() {
  since_change_ = {};
  engine_.apply(settings_, true);
  mark({"restart"});
}

void LiveRun::adopt_sweep() {
  engine_.adopt(winners_of(findings().sweeps));
  apply(settings_);
  if (const size_t size = simulation().local_sizes.front(); size != status_.resolved.local_size) {
    mark({"local size", local_size_name(status_.resolved.local_size), local_size_name(size)});
    // The last frames that counted came before the sweep, and the work may have changed since.
    if (!simulation().scene().steady) recorder_.history().forget_before();
  }
  refresh();
}

void LiveRun::set_paused(bool paused) {
  paused_ = paused;
  investigator_.follow(settings_, paused);
  mark({paused ? "paused" : "resumed"});
}

Canvas LiveRun::canvas(bool whole) const {
  Canvas target{camera(), look, surface_.framebuffer()};
  if (whole) target.look.plate = {};
  return target;
}

void LiveRun::run_frame(const FrameInput& input, FrameClock& clock, bool whole, bool timed) {
  Canvas target = canvas(whole);
  if (timed) target.timer = &recorder_.draw_timer();
  embers::run_frame(stage(), input, painter_, target, clock, window_);
  drawn_ = true;
}

void LiveRun::catch_up(FrameInput input, uint32_t steps) {
  input.shown = false;
  run_undrawn(stage(), input, steps, window_);
}

void LiveRun::end_frame(FrameClock clock) {
  clock.close();
  if (std::exchange(last_step_, simulation().step_number) > simulation().step_number)
    since_first_step_ = clock.since_start();
  recorder_.add(std::move(clock), status_.resolved);
  ++frames_;
  wall_seconds_ = since_first_step_.elapsed_ms() / 1000;
  // In each frame, so that a fault can name its step.
  if (settings_.build == Build::debug) engine_.collect_faults();
}

void LiveRun::mark(SettingChange change) {
  picture_warnings_.clear();
  recorder_.mark(frames_, std::move(change));
  if (investigator_.task() == Investigator::Task::diagnosis)
    investigator_.cancel();  // figures first
  refresh();
  since_change_ = {};
}

void LiveRun::refresh() {
  engine_.refresh_status(!paused_);
  status_ = engine_.status();
  recorder_.history().main_kernel = status_.main_kernel();
  recorder_.history().refresh();
  if (settings_.vsync || settings_.fps_limit == monitor_rate)
    status_.refresh_hz = surface_.refresh_hz();
  status_.scene_seconds = static_cast<double>(simulation().step_number) * frame_seconds;
  status_.wall_seconds = wall_seconds_;
  status_.warnings = setup_warnings(status_, current_host());  // a debugger can attach at any time
  append(status_.warnings, engine_.status().warnings);
  append(status_.warnings, start_warnings_);
  append(status_.warnings, picture_warnings_);
  append(status_.warnings, timing_warnings(settings_, status_, history(), findings().ceilings));
  if (sway_seconds > 0)  // the view has moved, which explains a drift
    std::erase_if(status_.warnings, [](const Warning& warning) { return warning.id == "drift"; });
  Verdict verdict = judge_frame(settings_, status_, history().summary(), findings());
  // The overlay is often called up just for a screenshot.
  if (verdict.parts.empty() && !history().marks().empty() &&
      history().marks().back().change.what == "ui")
    verdict = findings().verdict;
  investigator_.findings.verdict = verdict;
  for (const Warning& warning : status_.warnings) {
    // Vsync is the usual state of a window, so it is worth a word only in a report.
    if (warning.id != "vsync" && logged_warnings_.insert(warning.id).second)
      log_message("warning: " + warning.text);
  }
}

void LiveRun::take_readings() {
  window_.aside([this, view = camera()] {
    engine_.take_readings();
    picture_warnings_ = blank_picture_warnings(simulation(), view);
  });
}

void LiveRun::settle() {
  recorder_.collect(true);
  take_readings();
  refresh();
}

void LiveRun::give_up(Warning why) {
  investigator_.stop();
  drawn_ = false;
  recorder_.collect(true);
  recorder_.history().refresh();
  status_.warnings.push_back(std::move(why));
}

void LiveRun::attend(bool may_diagnose) {
  // A reading can cost a whole frame.
  if (since_readings_.elapsed_ms() > 1000 && frames_ >= readings_frame_ + 30) {
    take_readings();
    since_readings_ = {};
    readings_frame_ = frames_;
  }
  // Experiments disturb the frames, so they wait until a change has had its own figures.
  constexpr double quiet_ms = 1500;
  if (may_diagnose && ms_since_change() > quiet_ms &&
      (history().frames_since_mark() >= 12 ||
       (history().frames_since_mark() >= 6 && ms_since_change() > 4 * quiet_ms)) &&
      investigator_.wants_diagnosis(quiet_ms))
    start(Investigator::Task::diagnosis);
}

void LiveRun::start(Investigator::Task task) {
  refresh();
  investigator_.start(task, investigator_.plan(task, canvas(), history().summary()));
}

void LiveRun::conclude(bool diagnoses, Monitor& monitor) {
  investigator_.stop();
  const auto task = diagnoses && !findings().remedies ? Investigator::Task::diagnosis
                                                      : Investigator::Task::ceilings;
  investigator_.plan(task, canvas(), history().summary())(monitor);
  refresh();
}

Json LiveRun::report() const {
  Json report = run_report(settings_, status_, history(), findings(), frames_);
  for (const KernelSweep& sweep : findings().sweeps) report["sweeps"].push_back(to_json(sweep));
  if (!findings().lab.finding.empty())
    report["last_lab"] = lab_report(status_.device(), findings().lab);
  if (!investigator_.explanations.empty())
    report["explanation"] =
        explanation_report(status_.device(), investigator_.explanations, findings().ceilings);
  if (drawn_) report["coverage"] = to_json(coverage());
  return report;
}

}  // namespace embers
