#include "demo/run/live_run.hpp"

#include "demo/run/blank_picture.hpp"
#include "demo/run/dry_run.hpp"
#include "demo/status/frame_verdict.hpp"
#include "interop/device_choice.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/command_reports.hpp"
#include "report/explanation_report.hpp"
#include "report/fix_report.hpp"
#include "report/measurements_report.hpp"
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
    start_warnings_ =
        forgive_device(settings_.device, engine_.status().devices, engine_.status().gl);
  if (options.interop_is_saved) append(start_warnings_, engine_.forgive_interop(settings_));
  if (options.live && settings_.kernel) {
    DryRun dry_run(settings_,
                   choose_device(engine_.status().devices, settings_.device, engine_.status().gl));
    window.begin_stage("Compiling and trying " + settings_.kernel->name());
    window.aside([&] { dry_run.require_passed(); });
  }
  append(start_warnings_, engine_.start(settings_));
  adopt(settings_);
  surface.set_vsync(settings_.vsync);
  refresh();
}

void LiveRun::apply(Settings settings, bool is_from_sweep) {
  find_scene(scenes_, settings.scene).file_local_sizes(settings);
  const Settings before = pinned_settings();
  if (settings.named_local_sizes != settings_.named_local_sizes ||
      !timing_changes(settings_, settings).empty())
    since_change_ = {};
  engine_.apply(settings);
  if (settings.vsync != settings_.vsync) surface_.set_vsync(settings.vsync);
  adopt(std::move(settings));

  std::vector<SettingChange> changes = timing_changes(before, pinned_settings());
  if (changes.empty()) return;
  if (before.scene != settings_.scene)
    return mark({{"scene", before.scene, settings_.scene, Kind::scene}});
  // The short kernels' new sizes are no reason to take down the user's own comparison.
  if (is_from_sweep && before.local_size == pinned_settings().local_size)
    return mark({{"swept sizes", "", "", Kind::incidental}});
  if (before.camera != settings_.camera && before.preset == settings_.preset)
    changes.push_back({"another view", "", "", Kind::incidental});
  mark(std::move(changes));
}

// "auto" says little in a screenshot, and one change can move several of them.
Settings LiveRun::pinned_settings() const {
  const Simulation& run = simulation();
  Settings pinned = settings_;
  if (pinned.preset.empty() && !run.scene().presets.empty())
    pinned.preset = run.scene().presets.front().name;
  pinned.particles = run.count;
  pinned.local_size = run.local_sizes.front();
  pinned.named_local_sizes.clear();
  for (const KernelWork& kernel : run.kernels(true)) {
    if (kernel.timing != Timing::main_kernel)
      pinned.named_local_sizes.emplace(kernel.name, kernel.local_size);
  }
  pinned.items_per_work_item = run.spec.items_per_work_item;
  pinned.state = run.spec.layout;
  pinned.interop = stage().interop;
  pinned.renderer = stage().renderer;
  if (pinned.ui != UiMode::panel) pinned.tab = Tab::none;
  return pinned;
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
  mark({{"restart", "", "", Kind::incidental}});
}

void LiveRun::adopt_sweep() {
  engine_.adopt(winners_of(measured().sweeps));
  const std::vector<size_t> before = simulation().local_sizes;
  apply(settings_, true);
  // The last frames that counted came before the sweep, and the work may have changed since.
  if (simulation().local_sizes != before && !simulation().scene().steady)
    recorder_.history().forget_before();
  refresh();
}

void LiveRun::set_paused(bool paused) {
  recorder_.collect(true);
  refresh();
  Frozen moving{history(), status_};
  paused_ = paused;
  investigator_.follow(settings_, paused);
  mark({{paused ? "paused" : "resumed", "", "", Kind::pause}});
  if (paused) frozen_ = std::move(moving);
}

Canvas LiveRun::canvas(bool whole) const {
  Canvas target{camera(), look, surface_.framebuffer()};
  if (whole) target.look.plate = {};
  return target;
}

void LiveRun::run_frame(const FrameInput& input, FrameClock& clock, bool whole, bool timed) {
  Canvas target = canvas(whole);
  if (timed) target.timer = &recorder_.draw_timer();
  Launches launches = embers::run_frame(stage(), input, painter_, target, clock, window_);
  if (warms_up() && timed && input.moving != paused_) first_launches_ = std::move(launches);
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
  if (!first_launches_.empty()) inspect();
}

// Between the first frames after a change, so that it is known before their figures are.
void LiveRun::inspect() {
  window_.aside([this, view = camera()] {
    resources_ = simulation().resources(status_.kernels.front().name, first_launches_);
    picture_warnings_ = blank_picture_warnings(simulation(), view);
  });
  first_launches_.clear();
  is_inspected_ = true;
  status_.resources = resources_;
  recorder_.history().note_flaw(flaw_in(picture_warnings_));
}

void LiveRun::mark(std::vector<SettingChange> changes) {
  const std::vector<KernelWork> kernels = simulation().kernels(!paused_);
  const auto resized = std::ranges::find_if(kernels, [&](const KernelWork& kernel) {
    return changes.size() == 1 &&
           changes.front().what == fmt::format("local size of {}", kernel.name);
  });
  const KernelWork& subject = resized != kernels.end() ? *resized : kernels.front();
  Mark next{frames_, std::move(changes), subject.timing, subject.name};
  if (!next.incidental() || next.breaks_off()) {
    frozen_.reset();
    picture_warnings_.clear();
  }
  if (next.breaks_off()) resources_.reset();
  is_inspected_ = false;
  recorder_.mark(std::move(next));
  marked_frame_ = frames_;
  refresh();
  since_change_ = {};
}

void LiveRun::refresh(size_t most_frames) {
  engine_.refresh_status(!paused_);
  status_ = engine_.status();
  status_.resources = resources_;
  recorder_.history().main_kernel = status_.main_kernel();
  recorder_.history().note_flaw(flaw_in(picture_warnings_));
  recorder_.history().refresh(most_frames);
  if (settings_.vsync || settings_.fps_limit == monitor_rate)
    status_.refresh_hz = surface_.refresh_hz();
  status_.scene_seconds = static_cast<double>(simulation().step_number) * frame_seconds;
  status_.wall_seconds = wall_seconds_;
  status_.warnings = setup_warnings(status_, current_host());  // a debugger can attach at any time
  append(status_.warnings, engine_.status().warnings);
  append(status_.warnings, start_warnings_);
  append(status_.warnings, picture_warnings_);
  append(status_.warnings, timing_warnings(settings_, status_, history(), measured().ceilings));
  append(status_.warnings, disagreements(history(), measured()));
  if (sway_seconds > 0)  // the view has moved, which explains a drift
    std::erase_if(status_.warnings, [](const Warning& warning) { return warning.id == "drift"; });
  // A tab or the overlay is often called up just to see it.
  const Verdict verdict = judge_frame(settings_, status_, history().summary(), measured());
  const Mark* last = history().marks().empty() ? nullptr : &history().marks().back();
  if (!verdict.parts.empty() || last == nullptr || !last->incidental() || last->breaks_off())
    investigator_.measured.verdict = verdict;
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
  refresh(History::report_frames);
}

void LiveRun::give_up(Warning why) {
  investigator_.stop();
  drawn_ = false;
  recorder_.collect(true);
  recorder_.history().refresh(History::report_frames);
  status_.warnings.push_back(std::move(why));
}

void LiveRun::attend() {
  // A reading can cost a whole frame.
  if (since_readings_.elapsed_ms() > 1000 && frames_ >= readings_frame_ + 30) {
    take_readings();
    since_readings_ = {};
    readings_frame_ = frames_;
  }
}

void LiveRun::start(Investigator::Task task) {
  refresh();
  investigator_.start(task, investigator_.plan(task, canvas(), history().latest()));
}

void LiveRun::conclude(bool diagnoses, Monitor& monitor) {
  investigator_.stop();
  const auto task = diagnoses && !measured().remedies ? Investigator::Task::diagnosis
                                                      : Investigator::Task::ceilings;
  investigator_.plan(task, canvas(), history().summary())(monitor);
  refresh(History::report_frames);
}

Json LiveRun::report() const {
  Json report = run_report(settings_, status_, history(), measured(), frames_);
  for (const KernelSweep& sweep : measured().sweeps) report["sweeps"].push_back(to_json(sweep));
  if (!investigator_.lab.finding.empty())
    report["last_lab"] = lab_report(status_.device(), investigator_.lab);
  if (!investigator_.explanations.empty())
    report["explanation"] =
        explanation_report(status_.device(), investigator_.explanations, measured().ceilings);
  if (investigator_.fix) report.update(fix_entry(*investigator_.fix));
  if (drawn_) report["coverage"] = to_json(coverage());
  return report;
}

}  // namespace embers
