#include "demo/demo.hpp"

#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <thread>

#include "core/log.hpp"
#include "core/output_file.hpp"
#include "demo/wells.hpp"
#include "diagnose/warnings.hpp"
#include "frame/step_input.hpp"
#include "interop/device_choice.hpp"
#include "report/findings_report.hpp"
#include "report/lab_report.hpp"
#include "report/report.hpp"
#include "scenes/dynamics.hpp"

namespace embers {
namespace {

// Figures that change faster than this cannot be read.
constexpr double refresh_ms = 250;
// A reading can cost a whole step.
constexpr double readings_ms = 1000;
constexpr uint64_t readings_frames = 30;
constexpr double notice_ms = 4000;
// While there is no input, the UI is drawn in every frame but laid out only this often.
constexpr double ui_period_ms = 75;

}  // namespace

Demo::Demo(Settings settings, const DemoOptions& options)
    : options_(options),
      settings_(std::move(settings)),
      surface_(open_surface(options.headless ? SurfaceKind::offscreen : SurfaceKind::window,
                            settings_.size)),
      input_(surface_->window()),
      imgui_(*surface_),
      engine_(painter_, options.headless),
      recorder_(options.csv, options.trace),
      watcher_(settings_.kernel),
      surface_size_(surface_->size()) {
  settings_.size = surface_size_;
  for (const Scene* scene : all_scenes()) controls_.scenes.push_back({scene->name, scene->about});
  for (const Lab* lab : all_labs()) controls_.lab.labs.push_back(&lab->info);
  if (options.device_is_saved)
    start_warnings_ = forgive_device(settings_, engine_.status().devices, engine_.status().gl);
  if (options.interop_is_saved) append(start_warnings_, engine_.forgive_interop(settings_));
  append(start_warnings_, engine_.start(settings_));
  investigator_.follow(simulation());
  surface_->set_vsync(settings_.vsync);
  refresh();
  // A picture that is never shown: GL compiles its shaders while the device sets up the particles,
  // and ImGui finds the size of its windows.
  build_ui(settings_);
  if (status_.resolved.renderer == Renderer::splat) paint();
  ImGuiBackend::draw();
  glFinish();
  simulation().context.queue.finish();
  drawn_ = false;
}

bool Demo::frame() {
  FrameClock clock(frames_);
  recorder_.collect(false);
  if (std::exchange(sweep_ended_, false)) adopt_sweep();
  if (since_refresh_.elapsed_ms() > refresh_ms) {
    refresh();
    reload_kernel();
  }

  Settings draft = settings_;
  for (const Command command : input_.poll(Interface::typing())) obey(command, draft);
  if (input_.stirred()) {
    const Size size = surface_->size();
    minimised_ = size.pixels() == 0;
    if (!minimised_ && std::exchange(surface_size_, size) != size) draft.size = size;
  }
  if (minimised_) input_.wait_a_moment();
  if (quit_ || minimised_) return !quit_;

  // The button's screenshot comes a frame later.
  const bool capturing = std::exchange(screenshot_wanted_, false);
  clock.lap(Timing::other);
  const bool redo_ui = input_.stirred() || since_ui_.elapsed_ms() > ui_period_ms;
  const std::vector<Command> clicked = redo_ui ? build_ui(draft) : std::vector<Command>();
  clock.lap(Timing::ui);
  for (const Command command : clicked) obey(command, draft);
  steer_camera(draft);
  if (const float mass = std::exchange(pointer_.new_well, 0); mass != 0 && status_.has_wells)
    toggle_well(draft.wells, camera(), pointer_pixel(), mass);
  continue_search(draft);
  if (draft.scene != settings_.scene) switch_scene(draft);
  if (draft != settings_) try_apply(draft);
  if (since_mark_.elapsed_ms() < clock.now_ms())
    clock = FrameClock(frames_);  // a rebuild is in no frame

  engine_.run_frame(step_input(!controls_.paused || std::exchange(step_once_, false)), clock);
  clock.lap(Timing::other);
  clock.add({Timing::draw, clock.now_ms(), 0});  // its length comes with the timer query
  recorder_.draw_timer().begin();
  paint();
  GlTimer::end();
  glFlush();  // the GPU starts while the UI is being submitted
  clock.lap(Timing::gl);
  ImGuiBackend::draw();
  clock.lap(Timing::ui);
  glFinish();  // else the swap would be charged with the drawing
  clock.lap(Timing::gl);

  if (capturing) {
    take_screenshot();
    clock.skip_lap();
  }
  surface_->swap();
  clock.lap(Timing::swap);
  // A lab's results hide the scene, which then costs nothing to compose.
  clock.sample.disturbed = pace() || interface_.hides_scene();
  clock.lap(Timing::pacing);

  clock.close();
  recorder_.add(std::move(clock), status_.resolved);
  ++frames_;
  return true;
}

std::vector<Command> Demo::build_ui(Settings& draft) {
  since_ui_ = {};
  if (!controls_.notice_is_error && since_notice_.elapsed_ms() > notice_ms)
    controls_.notice.clear();
  if (input_.stirred()) imgui_.measure_scale();
  if (interface_.fit(settings_.ui, settings_.size, imgui_.pixel_scale(),
                     imgui_.pixels_per_unit())) {
    ImGuiBackend::reload_fonts();
  }
  controls_.wells = well_markers(settings_.wells, camera());
  imgui_.begin_frame(input_.stirred());
  std::vector<Command> commands =
      interface_.build(status_, history(), findings(), controls_, draft);
  pointer_ = Interface::pointer();
  ImGuiBackend::end_frame();
  return commands;
}

CameraPose Demo::pose_in(const Settings& settings) const {
  return settings.camera.value_or(simulation().scene().camera);
}

Camera Demo::camera() const {
  return {pose_in(settings_), settings_.size, interface_.covered_pixels()};
}

glm::vec2 Demo::pointer_pixel() const {
  return glm::vec2(pointer_.x, 1 - pointer_.y) *
         glm::vec2(settings_.size.width, settings_.size.height);
}

StepInput Demo::step_input(bool moving) const {
  StepInput input = pointer_.pull == 0 ? idle_input(camera(), simulation())
                                       : input_through(camera(), pointer_pixel(), pointer_.pull);
  input.moving = moving;
  return input;
}

void Demo::paint() {
  const ImVec4 plate = ImGui::ColorConvertU32ToFloat4(colours::window);
  painter_.draw(status_.resolved.renderer, engine_.output(), camera(),
                {status_.resolved.particles,
                 settings_.exposure_stops,
                 settings_.glow,
                 interface_.plate(),
                 {plate.x, plate.y, plate.z},
                 simulation().scene().style,
                 glm::make_vec4(simulation().dynamics().ball(simulation()).data())},
                surface_->framebuffer());
  drawn_ = true;
}

// Spare time goes to experiments first. True if there was one.
bool Demo::pace() {
  if (options_.paced && since_readings_.elapsed_ms() > readings_ms &&
      frames_ >= readings_frame_ + readings_frames) {
    engine_.take_readings();
    since_readings_ = {};
    readings_frame_ = frames_;
  }
  const bool limited = options_.paced && settings_.fps_limit;
  const auto period = std::chrono::nanoseconds(limited ? 1'000'000'000 / *settings_.fps_limit : 0);
  const auto now = Stopwatch::Clock::now();
  next_frame_due_ = std::max<Stopwatch::Clock::time_point>(next_frame_due_ + period, now);
  const bool shared =
      experiment(std::chrono::duration<double, std::milli>(next_frame_due_ - now).count() - 1);
  if (limited) std::this_thread::sleep_until(next_frame_due_);
  return shared;
}

void Demo::apply(Settings settings) {
  std::vector<SettingChange> changes = timing_changes(settings_, settings);
  if (settings.particles != settings_.particles || settings.scene != settings_.scene)
    investigator_.stop();  // its memory may be needed
  engine_.apply(settings);
  investigator_.follow(simulation());
  if (settings.vsync != settings_.vsync) surface_->set_vsync(settings.vsync);
  const bool helper_changed = settings.helper_local_sizes != settings_.helper_local_sizes;
  settings_ = std::move(settings);
  if (changes.empty()) return;

  // "auto" says little in a screenshot.
  SettingChange& change = changes.front();
  if (change.what == "local size" && !helper_changed)
    change = {change.what, local_size_name(status_.resolved.local_size),
              local_size_name(simulation().local_size)};
  if (change.what == "particles")
    change = {change.what, format_count(status_.resolved.particles),
              format_count(simulation().state->count)};
  mark(std::move(change));
}

void Demo::mark(SettingChange change) {
  recorder_.mark(frames_, std::move(change));
  if (investigator_.task() == Investigator::Task::diagnosis)
    investigator_.cancel();  // figures first
  refresh();
  since_mark_ = {};
  input_.stir();  // the UI must fit a new size or mode at once
}

void Demo::refresh() {
  since_refresh_ = {};
  engine_.refresh_status(!controls_.paused);
  status_ = engine_.status();
  recorder_.history().set_main_kernel(status_.main_kernel());
  recorder_.history().refresh();
  if (settings_.vsync) status_.refresh_hz = surface_->refresh_hz();
  append(status_.warnings, start_warnings_);
  append(status_.warnings, timing_warnings(settings_, status_, history(), findings().ceilings));
  investigator_.findings().verdict =
      judge_frame(settings_, status_, history().summary(), findings());
  for (const Warning& warning : status_.warnings) {
    if (logged_warnings_.insert(warning.id).second) log_message("warning: " + warning.text);
  }
}

void Demo::settle() {
  recorder_.collect(true);
  engine_.take_readings();
  refresh();
}

void Demo::give_up(Warning why) {
  investigator_.stop();
  drawn_ = false;
  recorder_.collect(true);
  recorder_.history().refresh();
  status_.warnings.push_back(std::move(why));
}

void Demo::save_screenshot(const std::filesystem::path& path) {
  settle();
  controls_.notice.clear();
  Settings unchanged = settings_;
  for (int pass = 0; pass < 2; ++pass)
    build_ui(unchanged);  // windows take a frame to fit their text
  FrameClock untimed;
  engine_.run_frame(step_input(false), untimed);
  paint();
  ImGuiBackend::draw();
  write_file(path, screenshot_png());
}

std::string Demo::screenshot_png() const {
  return encode_png(read_framebuffer(*surface_, settings_.size), report_text(report()));
}

Json Demo::report() const {
  Json report = run_report(settings_, status_, history(), findings(), frames_);
  for (const KernelSweep& sweep : findings().sweeps) report["sweeps"].push_back(to_json(sweep));
  if (!findings().lab.finding.empty())
    report["last_lab"] = lab_report(status_.device(), findings().lab);
  if (drawn_) report["coverage"] = to_json(coverage());
  return report;
}

}  // namespace embers
