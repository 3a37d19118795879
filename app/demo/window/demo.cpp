#include "demo/window/demo.hpp"

#include "demo/run/carried_kernel.hpp"
#include "demo/run/saved_files.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

// Figures that change faster than this cannot be read.
constexpr double refresh_ms = 250;
// While there is no input, the UI is drawn in every frame but laid out only this often.
constexpr double ui_period_ms = 100;

}  // namespace

Demo::Demo(const Settings& settings, const DemoOptions& options)
    : options_(options),
      surface_(open_surface(options.headless ? SurfaceKind::offscreen
                                             : (options.size_is_free ? SurfaceKind::scaled_window
                                                                     : SurfaceKind::window),
                            settings.size)),
      attendant_(options.live ? [this] { attend(); } : std::function<void()>()) {
  if (options.memory.place) input_.move_to(*options.memory.place);
  if (options.live) show_without_scene();
  try {
    run_.emplace(settings, options, *surface_, attendant_);
  } catch (const std::exception& error) {
    if (!options.unremembered) throw;
    options_.memory.remark = "The remembered settings were not restored: " + describe(error);
    run_.emplace(*options.unremembered, options, *surface_, attendant_);
  }
  const ImVec4 plate = ImGui::ColorConvertU32ToFloat4(colours::window);
  run_->look.plate_colour = {plate.x, plate.y, plate.z};
  attendant_.begin_stage("Setting up the particles");
  attendant_.aside([&] { run_->simulation().context.queue.finish(); });

  controller_.emplace(*run_, options);
  controls().live = options.live;
  controls().shows_hint = options.live && !options.memory.hint_seen;
  if (!options_.memory.remark.empty()) controller_->notify(options_.memory.remark);
  if (!options.offered.empty()) controller_->open(options.offered);
  if (!options.video.empty()) video_.emplace(options.video, run_->settings().size, !options.live);
  build_ui();  // ImGui finds the size of its windows
  imgui_.draw(run_->look, interface_.drawer(), run_->settings().size);
  glFinish();
  pacer_.skip();
}

bool Demo::frame() {
  FrameClock clock(run_->frames());
  run_->recorder().collect(false);
  controller_->take_outside_changes();
  if (since_refresh_.elapsed_ms() > refresh_ms) {
    since_refresh_ = {};
    run_->refresh();
    controller_->reload_kernel();
  }

  take_input();
  if (const std::filesystem::path dropped = input_.take_dropped(); !dropped.empty())
    controller_->open(dropped);
  if (minimised_) {
    input_.wait_a_moment();
    pacer_.skip();
  }
  if (since_quit_ || minimised_) return !since_quit_;

  // The button's screenshot comes a frame later.
  bool screenshot = std::exchange(screenshot_wanted_, false);
  if (run_->screenshot_size() && std::exchange(screenshot, false)) {
    take_screenshot();
    pacer_.skip();
    clock = FrameClock(run_->frames());
  }
  if (std::exchange(video_toggled_, false)) toggle_video();
  if (options_.live && key_unanswered_ && last_scene_ && !still_ &&
      since_kept_.elapsed_ms() > 100) {
    run_->redraw();
    keep_scene();
  }
  clock.lap(Timing::other);
  if (input_.stirred() || since_ui_.elapsed_ms() > ui_period_ms) obey(build_ui());
  clock.lap(Timing::ui);
  controller_->apply();
  if (run_->ms_since_change() < clock.now_ms()) {
    if (clock.now_ms() > 100) pacer_.skip();
    pacer_.forget_step_time();
    input_.stir();  // the UI must fit a new size or mode at once
    obey(build_ui());
    clock = FrameClock(run_->frames());  // a rebuild is in no frame
  }

  run_scene(clock);
  imgui_.draw(run_->look, interface_.drawer(), run_->settings().size);
  clock.lap(run_->status().gl.software ? Timing::gl : Timing::ui);  // software GL draws in the call
  glFinish();  // else the swap would be charged with the drawing
  clock.lap(Timing::gl);
  if (screenshot) take_screenshot();
  if (video_) video_->take(surface_->framebuffer(), run_->settings().size);
  clock.skip_lap();
  swap();
  clock.lap(Timing::swap);
  if (video_) encode_frame();
  clock.skip_lap();
  if (since_frame_.lap_ms() < refresh_ms) controls().busy.clear();
  // The frame after an experiment makes up for the time that it took. A lab's results hide the
  // scene, which then costs nothing to compose.
  const bool follows_experiment = std::exchange(gave_turn_, pace());
  clock.sample.disturbed = gave_turn_ || follows_experiment || interface_.hides_scene();
  clock.lap(Timing::pacing);
  run_->end_frame(std::move(clock));
  return true;
}

void Demo::run_scene(FrameClock& clock) {
  const Settings& settings = run_->settings();
  Stride stride;
  if (options_.live && !run_->paused()) {
    stride = pacer_.begin_frame(settings.speed, video_ ? video_->fps : 0);
    if (settings.drift)
      run_->sway_seconds += pacer_.sway_seconds(input_.stirred() || pointer_.pull != 0);
  } else {
    pacer_.skip();
  }
  controls().kept_share = run_->paused() || video_ ? 1 : pacer_.kept_share();

  FrameInput input = controller_->next_input(pointer_);
  if (stride.steps > 1) {
    clock.lap(Timing::other);
    run_->catch_up(input, stride.steps - 1);
    clock.lap(Timing::pacing);
  }
  input.moving = input.moving && stride.steps > 0;
  input.lead_steps = stride.lead_steps;
  clock.sample.steps = input.moving ? stride.steps : 0;
  clock.sample.between_steps = stride.steps == 0;

  // Software GL takes milliseconds over the copy, so it makes one only where it may be needed. The
  // panel may be gone when the copy is shown.
  const bool keeps =
      options_.live && (!run_->status().gl.software || input_.stirred() || waited_long_ ||
                        run_->investigator().busy() || since_kept_.elapsed_ms() > 2000);
  Refinement* refinement = refinement_for(input);
  run_->run_frame(input, clock, keeps || refinement != nullptr, true, refinement);
  if (input.moving) pacer_.note_step(clock.sample.ms[Timing::wait]);
  waited_long_ = clock.sample.ms[Timing::wait] > 25;
  if (refinement == nullptr) {
    if (keeps) keep_scene();
    return clock.lap(Timing::gl);
  }
  glFinish();
  clock.lap(Timing::gl);
  refine(*refinement);
  clock.skip_lap();
}

// Null until a paused frame is the same as the one before.
Refinement* Demo::refinement_for(const FrameInput& input) {
  const Settings& settings = run_->settings();
  if (!options_.live || !run_->paused() || input.moving || !settings.refine ||
      !run_->can_refine()) {
    still_.reset();
  } else if (still_ && still_->projection == input.projection && still_->settings == settings &&
             still_->step_number == run_->simulation().step_number) {
    return &still_->refinement;
  } else {
    still_ = {settings, input.projection, run_->simulation().step_number};
  }
  return nullptr;
}

// The kernels go on running once it is done, so that their timings do.
void Demo::refine(Refinement& refinement) {
  const Size size = run_->settings().size;
  if (!refinement.is_done()) {
    keep_scene();
    refinement.add(last_scene_->read());
    last_scene_->write(refinement.mean());
  }
  since_kept_ = {};
  last_scene_->copy_to(surface_->framebuffer(), size);
  glFinish();
}

void Demo::keep_scene() {
  const Size size = run_->settings().size;
  if (!last_scene_ || last_scene_->size != size) last_scene_.emplace(size);
  last_scene_->copy_from(surface_->framebuffer(), size);
  since_kept_ = {};
}

void Demo::take_screenshot() {
  run_->refresh(History::report_frames);
  controller_->attempt("No screenshot", [&] {
    OutputFile file(name_by_time("png"), OutputFile::IfTaken::renumber);
    file.write(screenshot_png());
    const auto& kernel = run_->settings().kernel;
    controller_->notify(
        fmt::format("Saved {}{}{}", file.commit().string(),
                    run_->screenshot_size() != run_->settings().screenshot_size
                        ? " at the window's size, for its trails"
                        : "",
                    kernel && options_.shares_source
                        ? ", with the source of " + one_line(kernel->name()) + " inside"
                        : ""));
  });
}

void Demo::encode_frame() {
  try {
    video_->encode(attendant_);
    if (video_->frames() == video_->most_frames()) video_toggled_ = true;
  } catch (const Error& error) {
    if (video_->path == options_.video) video_failure_ = std::current_exception();
    video_.reset();
    controller_->notify(fmt::format("Not recorded: {}", error.what()), true);
  }
}

void Demo::toggle_video() {
  controller_->attempt("Not recorded", [&] {
    if (video_) return finish_video();
    const std::filesystem::path path = name_by_time(video_kinds.at(controls().video_kind));
    require_recordable(path);
    video_.emplace(path, run_->settings().size, false, OutputFile::IfTaken::renumber);
  });
  input_.stir();
  pacer_.skip();
}

void Demo::finish_video() {
  if (video_) {
    std::filesystem::path saved;
    try {
      saved = video_->finish(attendant_);
    } catch (const Error&) {
      video_.reset();
      throw;
    }
    controller_->notify(fmt::format("Saved {}: {} frames, {} a second", saved.string(),
                                    video_->frames(), video_->fps));
    video_.reset();
  }
  if (video_failure_) std::rethrow_exception(std::exchange(video_failure_, nullptr));
}

// Spare time goes to experiments first. True if there was one.
bool Demo::pace() {
  const Settings& settings = run_->settings();
  double limit = options_.live ? settings.fps_limit.value_or(0) : 0;
  if (options_.live && settings.fps_limit == monitor_rate) {
    // With vsync the swap keeps time, and a limit at the same rate would beat against it.
    const double hz = run_->status().refresh_hz;
    limit = hz > 0 ? hz * (settings.vsync ? 1.03 : 1) : 60;
  }
  if (options_.live && video_) limit = video_->fps;
  if (options_.live) run_->attend();
  const bool shared = controller_->lend(pacer_.schedule_next(limit) - 1);
  for (double left_ms = pacer_.sleep(); left_ms > 0; left_ms = pacer_.sleep()) {
    since_frame_ = {};  // the device is not busy
    attend();
  }
  return shared;
}

void Demo::save_screenshot(const std::filesystem::path& path) {
  run_->settle();
  controller_->take_outside_changes();
  controller_->draft = run_->settings();
  controls().notice.clear();
  controls().busy.clear();
  for (int pass = 0; pass < 2; ++pass) build_ui();  // windows take a frame to fit their text
  FrameInput input = controller_->next_input(pointer_);
  input.moving = false;
  FrameClock untimed;
  run_->run_frame(input, untimed, false, false);
  imgui_.draw(run_->look, interface_.drawer(), run_->settings().size);
  write_file(path, screenshot_png());
}

std::string Demo::screenshot_png() {
  const std::optional<Size> size = run_->screenshot_size();
  const Picture picture = size ? run_->picture_of_size(*size)
                               : read_framebuffer(surface_->framebuffer(), run_->settings().size);
  return encode_png(
      picture, report_text(run_->report()),
      options_.shares_source ? parcels_of(run_->settings()) : std::vector<std::string>());
}

Memory Demo::memory() const {
  Memory memory = options_.memory;
  Settings& settings = memory.settings.emplace(run_->settings());
  // The kernel is not remembered, and its scene's settings would not suit another.
  if (settings.kernel) settings.take(options_.memory.settings.value_or(Settings()), of_scene);
  settings.size = windowed_size_;
  memory.place = input_.place();
  memory.hint_seen = !controller_->controls.shows_hint;
  return memory;
}

}  // namespace embers
