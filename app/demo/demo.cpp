#include "demo/demo.hpp"

#include <glm/geometric.hpp>
#include <thread>

#include "core/log.hpp"
#include "core/output_file.hpp"
#include "measure/report.hpp"

namespace embers {
namespace {

// Figures that change faster than this cannot be read.
constexpr double refresh_ms = 250;
constexpr double notice_ms = 4000;

}  // namespace

Demo::Demo(Settings settings, const DemoOptions& options)
    : options_(options),
      settings_(std::move(settings)),
      surface_(open_surface(options.headless ? SurfaceKind::offscreen : SurfaceKind::window,
                            settings_.size)),
      input_(surface_->window()),
      imgui_(*surface_),
      engine_(painter_, options.headless),
      recorder_(options.csv),
      surface_size_(surface_->size()) {
  settings_.size = surface_size_;
  const auto keep = [&](const std::optional<Warning>& warning) {
    if (warning) start_warnings_.push_back(*warning);
  };
  if (options.device_is_saved) keep(engine_.forgive_device(settings_));
  if (options.interop_is_saved) keep(engine_.forgive_interop(settings_));
  engine_.apply(settings_);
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
  Stopwatch whole;
  FrameSample sample{frames_};
  recorder_.collect(false);
  if (since_refresh_.elapsed_ms() > refresh_ms) refresh();

  Settings draft = settings_;
  for (const Command command : input_.poll(Interface::typing())) obey(command, draft);
  if (input_.stirred()) {
    const Size size = surface_->size();
    minimised_ = size.pixels() == 0;
    if (!minimised_ && std::exchange(surface_size_, size) != size) draft.size = size;
  }
  if (minimised_) input_.wait_a_moment();
  if (quit_ || minimised_) return !quit_;

  const bool capturing =
      std::exchange(screenshot_wanted_, false);  // the button's comes a frame later
  Stopwatch part;
  const std::vector<Command> clicked = build_ui(draft);
  sample.ms[Timing::ui] = part.lap_ms();
  for (const Command command : clicked) obey(command, draft);
  steer_camera(draft);
  continue_search(draft);
  if (draft != settings_) try_apply(draft);
  if (since_mark_.elapsed_ms() < whole.elapsed_ms()) {  // a rebuild is not part of any frame
    whole = {};
    sample.ms[Timing::ui] = 0;
  }

  engine_.run_frame(step_input(!controls_.paused || std::exchange(step_once_, false)), sample);

  part.lap_ms();
  recorder_.draw_timer().begin();
  paint();
  GlTimer::end();
  glFlush();  // the GPU starts while the UI is being submitted
  sample.ms[Timing::gl] = part.lap_ms();
  ImGuiBackend::draw();
  sample.ms[Timing::ui] += part.lap_ms();
  glFinish();  // else the swap would be charged with the drawing
  sample.ms[Timing::gl] += part.lap_ms();

  double screenshot_ms = 0;
  if (capturing) {
    take_screenshot(read_framebuffer(settings_.size));
    screenshot_ms = part.lap_ms();
  }
  surface_->swap();
  sample.ms[Timing::swap] = part.lap_ms();
  pace();
  sample.ms[Timing::pacing] = part.lap_ms();

  sample.close(whole.elapsed_ms() - screenshot_ms);
  recorder_.add(sample, status_.resolved);
  ++frames_;
  return true;
}

std::vector<Command> Demo::build_ui(Settings& draft) {
  if (!controls_.notice_is_error && since_notice_.elapsed_ms() > notice_ms)
    controls_.notice.clear();
  if (input_.stirred()) imgui_.measure_scale();
  if (interface_.fit(settings_.ui, settings_.size, imgui_.pixel_scale(),
                     imgui_.pixels_per_unit())) {
    ImGuiBackend::reload_fonts();
  }
  imgui_.begin_frame(input_.stirred());
  std::vector<Command> commands = interface_.build(status_, history(), controls_, draft);
  pointer_ = Interface::pointer();
  ImGuiBackend::end_frame();
  return commands;
}

CameraPose Demo::pose_in(const Settings& settings) const {
  return settings.camera.value_or(simulation().program->spec.scene->camera);
}

Camera Demo::camera() const {
  return {pose_in(settings_), settings_.size, interface_.covered_pixels()};
}

StepInput Demo::step_input(bool moving) const {
  const Camera view = camera();
  StepInput input{moving, view.projection_rows()};

  glm::vec2 aim = view.centre();
  input.pull = static_cast<float>(simulation().parameter("hold_force"));
  if (pointer_.pull != 0) {
    aim = glm::vec2(pointer_.x, 1 - pointer_.y) *
          glm::vec2(settings_.size.width, settings_.size.height);
    input.pull = pointer_.pull;
  }
  const glm::vec3 direction = glm::normalize(view.rays() * glm::vec3(aim, 1));
  input.ray_origin = {view.eye().x, view.eye().y, view.eye().z};
  input.ray_direction = {direction.x, direction.y, direction.z};
  return input;
}

void Demo::paint() {
  const ImVec4 plate = ImGui::ColorConvertU32ToFloat4(colours::window);
  painter_.draw(status_.resolved.renderer, engine_.output(), camera(),
                {status_.resolved.particles,
                 settings_.exposure_stops,
                 settings_.glow,
                 interface_.plate(),
                 {plate.x, plate.y, plate.z}});
  drawn_ = true;
}

void Demo::pace() {
  if (!options_.paced || !settings_.fps_limit) return;
  const auto period = std::chrono::nanoseconds(1'000'000'000 / *settings_.fps_limit);
  next_frame_due_ =
      std::max<Stopwatch::Clock::time_point>(next_frame_due_ + period, Stopwatch::Clock::now());
  std::this_thread::sleep_until(next_frame_due_);
}

void Demo::apply(Settings settings) {
  std::vector<SettingChange> changes = timing_changes(settings_, settings);
  engine_.apply(settings);
  if (settings.vsync != settings_.vsync) surface_->set_vsync(settings.vsync);
  settings_ = std::move(settings);
  if (changes.empty()) return;

  // "auto" says little in a screenshot.
  SettingChange& change = changes.front();
  if (change.what == "local size")
    change = {change.what, local_size_name(status_.resolved.local_size),
              local_size_name(simulation().local_size)};
  if (change.what == "particles")
    change = {change.what, format_count(status_.resolved.particles),
              format_count(simulation().state->count)};
  mark(std::move(change));
}

void Demo::mark(SettingChange change) {
  recorder_.collect(true);
  recorder_.history().mark(frames_, std::move(change));
  refresh();
  since_mark_ = {};
}

void Demo::refresh() {
  since_refresh_ = {};
  recorder_.history().refresh();
  engine_.refresh_status(!controls_.paused);
  status_ = engine_.status();
  status_.warnings.insert(status_.warnings.end(), start_warnings_.begin(), start_warnings_.end());
  for (const Warning& warning : status_.warnings) {
    if (logged_warnings_.insert(warning.id).second) log_message("warning: " + warning.text);
  }
}

void Demo::settle() {
  recorder_.collect(true);
  refresh();
}

void Demo::save_screenshot(const std::filesystem::path& path) {
  settle();
  controls_.notice.clear();
  Settings unchanged = settings_;
  for (int pass = 0; pass < 2; ++pass)
    build_ui(unchanged);  // windows take a frame to fit their text
  FrameSample untimed;
  engine_.run_frame(step_input(false), untimed);
  paint();
  ImGuiBackend::draw();
  write_screenshot(path, read_framebuffer(settings_.size));
}

void Demo::write_screenshot(const std::filesystem::path& path, const Picture& picture) const {
  write_file(path, encode_png(picture, report_text(report())));
}

Json Demo::report() const {
  Json report = run_report(settings_, status_, history(), frames_);
  if (drawn_) report["coverage"] = to_json(coverage());
  return report;
}

}  // namespace embers
