#include "demo/run/live_run.hpp"

#include "base/error.hpp"
#include "demo/render/kept_picture.hpp"
#include "demo/run/blank_picture.hpp"
#include "demo/run/dry_run.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/scenes/job/job_simulation.hpp"
#include "demo/scenes/optics.hpp"
#include "demo/sharing/device_choice.hpp"
#include "demo/status/frame_verdict.hpp"
#include "kernel/arguments/data_file.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/command_reports.hpp"
#include "report/explanation_report.hpp"
#include "report/fix_report.hpp"
#include "report/measurements_report.hpp"
#include "report/report.hpp"

namespace embers {

namespace {

std::string sizes_text(const Settings& settings) {
  return find_field("local_size").save(settings).dump();
}

}  // namespace

LiveRun::LiveRun(Settings settings, const DemoOptions& options, Surface& surface, Attendant& window)
    : scenes_(options.scenes),
      surface_(surface),
      window_(window),
      settings_(std::move(settings)),
      engine_(scenes_, painter_, options.headless, window, [this] { investigator_.stop(); }),
      start_warnings_(prepare_start(options)),
      recorder_(options.csv, options.trace, kernel_columns(scenes_, settings_)) {
  append(start_warnings_, engine_.start(settings_));
  if (!options.live && settings_.screenshot_size && !screenshot_size())
    throw InputError(
        "trails exist only at the window's size. Leave out --screenshot-size, or give --trails 0.");
  adopt(settings_);
  surface.set_vsync(settings_.vsync);
  refresh();
}

std::vector<Warning> LiveRun::prepare_start(const DemoOptions& options) {
  std::vector<Warning> warnings;
  settings_.size = surface_.size();
  if (options.device_is_saved)
    warnings = forgive_device(settings_.device, engine_.status().devices, engine_.status().gl);
  if (options.interop_is_saved) append(warnings, engine_.forgive_interop(settings_));
  if (settings_.job || (options.live && settings_.kernel)) settings_.job = try_kernel(settings_);
  chosen_scene(scenes_, settings_).file_local_sizes(settings_);
  return warnings;
}

std::shared_ptr<const JobScene> LiveRun::try_kernel(const Settings& settings) {
  DryRun dry_run(settings,
                 choose_device(engine_.status().devices, settings.device, engine_.status().gl));
  window_.begin_stage("Compiling and trying " + settings.kernel->name());
  return window_.make_aside([&] { return dry_run.require_passed(); });
}

// A job's kernel may be written for one local size, and its options may size its buffers.
void LiveRun::try_if_risky(Settings& settings) {
  if (!settings.job) return;
  const bool is_new_build =
      settings.device != settings_.device || settings.build_options != settings_.build_options;
  if (!settings.job->facts || is_new_build) {
    settings.job = try_kernel(settings);
  } else if (jobs_.contains(settings.job) && !jobs_[settings.job].contains(sizes_text(settings)) &&
             settings.job->risks_sizes(settings)) {
    try_kernel(settings);
  }
}

void LiveRun::apply(Settings settings, bool is_from_sweep) {
  chosen_scene(scenes_, settings).file_local_sizes(settings);
  try_if_risky(settings);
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
  if (settings_.job) jobs_[settings_.job].insert(sizes_text(settings_));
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

void LiveRun::run_frame(FrameInput input, FrameClock& clock, bool whole, bool timed,
                        const Refinement* refinement) {
  Canvas target = canvas(whole);
  if (refinement != nullptr) refinement->vary(simulation(), target.camera, input);
  if (timed) target.timer = &recorder_.draw_timer();
  Launches launches = embers::run_frame(stage(), input, painter_, target, clock, window_);
  if (warms_up() && timed && input.moving != paused_) first_launches_ = std::move(launches);
  drawn_ = true;
}

Picture LiveRun::picture_of_size(Size size) {
  const Effects effects = simulation().effects;
  Settings large = settings_;
  large.size = size;
  if (effects.point_size > 1)
    large.point_size = std::clamp(effects.point_size * size.height / settings_.size.height,
                                  point_size_range.min, point_size_range.max);
  investigator_.stop();
  engine_.apply(large);
  const auto go_back = [&] {
    engine_.apply(settings_);
    FrameInput input = idle_input(camera(), simulation());
    input.moving = false;
    FrameClock untimed;
    run_frame(input, untimed, true, false);
  };
  Picture picture;
  try {
    picture = refined_picture(size);
  } catch (const std::exception&) {
    go_back();
    throw;
  }
  go_back();
  return picture;
}

Picture LiveRun::refined_picture(Size size) {
  const KeptPicture target(size);
  Refinement refinement;
  do {
    Canvas plain = canvas(true);
    plain.camera = Camera(shown_pose(), size);
    plain.framebuffer = target.framebuffer();
    FrameInput input = idle_input(plain.camera, simulation());
    input.moving = false;
    refinement.vary(simulation(), plain.camera, input);
    window_.begin_stage("Drawing the screenshot");
    FrameClock untimed;
    embers::run_frame(stage(), input, painter_, plain, untimed, window_);
    window_.aside([&, pass = target.read()] { refinement.add(pass); });
  } while (can_refine() && !refinement.is_done());
  return refinement.mean();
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
  simulation().follow_view();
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

std::optional<double> LiveRun::focus_at(glm::vec2 pixel) const {
  if (!simulation().spec.is_defocused) return std::nullopt;
  const FrameInput input = idle_input(camera(), simulation());
  return window_.make_aside([&] { return embers::focus_at(simulation(), input, pixel); });
}

void LiveRun::save_outputs(const std::vector<std::string>& outputs, bool only_checks) const {
  const auto* job = dynamic_cast<const JobSimulation*>(&simulation());
  if (job == nullptr && !outputs.empty())
    throw InputError("--save-output is for a job, and a scene is running.");
  engine_.recall_memory();
  for (const std::string& text : outputs) {
    const auto [name, path] = split_assignment(text, "NAME=FILE");
    const ArgumentSpec& spec = job->program()->argument(name);
    if (!spec.has_memory())
      throw InputError("--save-output: '{}' has no buffer or image of its own.", name);
    if (!only_checks) save_npy(path, spec, job->job_state().steps.read(spec));
  }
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
  // In the shade a particle counts as less than one.
  if (drawn_ && !simulation().spec.is_shadowed) report["coverage"] = to_json(coverage());
  return report;
}

}  // namespace embers
