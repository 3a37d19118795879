#include "demo/demo.hpp"

#include <bit>
#include <thread>

#include "core/output_file.hpp"
#include "demo/saved_files.hpp"
#include "demo/wells.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

// Figures that change faster than this cannot be read.
constexpr double refresh_ms = 250;
constexpr double notice_ms = 4000;
// While there is no input, the UI is drawn in every frame but laid out only this often.
constexpr double ui_period_ms = 75;

}  // namespace

Demo::Demo(const Settings& settings, const DemoOptions& options)
    : options_(options),
      surface_(open_surface(options.headless ? SurfaceKind::offscreen : SurfaceKind::window,
                            settings.size)),
      run_(settings, options, *surface_) {
  const ImVec4 plate = ImGui::ColorConvertU32ToFloat4(colours::window);
  run_.look.plate_colour = {plate.x, plate.y, plate.z};
  // A picture that is never shown: GL compiles its shaders while the device sets up the particles,
  // and ImGui finds the size of its windows.
  Settings unchanged = run_.settings();
  build_ui(unchanged);
  if (run_.status().resolved.renderer == Renderer::splat) run_.warm_up();
  ImGuiBackend::draw();
  glFinish();
  run_.simulation().context.queue.finish();
}

bool Demo::frame() {
  FrameClock clock(run_.frames());
  run_.recorder().collect(false);
  if (since_refresh_.elapsed_ms() > refresh_ms) {
    since_refresh_ = {};
    run_.refresh();
    controller_.reload_kernel();
  }

  Settings draft = run_.settings();
  obey(input_.poll(Interface::typing()), draft);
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
  obey(clicked, draft);
  controller_.apply(draft, pointer_);
  pointer_.new_well = 0;
  if (run_.ms_since_change() < clock.now_ms()) {
    clock = FrameClock(run_.frames());  // a rebuild is in no frame
    input_.stir();                      // the UI must fit a new size or mode at once
  }

  run_.run_frame(controller_.next_input(pointer_), clock);
  ImGuiBackend::draw();
  clock.lap(Timing::ui);
  glFinish();  // else the swap would be charged with the drawing
  clock.lap(Timing::gl);

  if (capturing) {
    controller_.attempt("No screenshot", [&] {
      controller_.notify("Saved " + save_under_fresh_name(screenshot_png()).string());
    });
    clock.skip_lap();
  }
  surface_->swap();
  clock.lap(Timing::swap);
  // A lab's results hide the scene, which then costs nothing to compose.
  clock.sample.disturbed = pace() || interface_.hides_scene();
  clock.lap(Timing::pacing);
  run_.end_frame(std::move(clock));
  return true;
}

void Demo::obey(const std::vector<Command>& commands, Settings& draft) {
  Controls& controls = controller_.controls;
  for (const Command command : commands) {
    if (command == Command::screenshot) {
      screenshot_wanted_ = true;
      if (!controls.notice_is_error) controls.notice.clear();
    } else if (command == Command::full_screen) {
      input_.toggle_full_screen();
    } else if (command == Command::escape && controls.source.open && !controls.help_open) {
      controller_.obey(Command::explain, draft);
    } else if (command == Command::escape) {
      quit_ = !std::exchange(controls.help_open, false) &&
              !(std::exchange(controls.lab.open, false) && run_.findings().lab.lab != nullptr);
    } else if (command == Command::quit) {
      quit_ = true;
    } else {
      controller_.obey(command, draft);
    }
  }
}

std::vector<Command> Demo::build_ui(Settings& draft) {
  const Settings& settings = run_.settings();
  Controls& controls = controller_.controls;
  since_ui_ = {};
  if (!controls.notice_is_error && controls.since_notice.elapsed_ms() > notice_ms)
    controls.notice.clear();
  if (input_.stirred()) imgui_.measure_scale();
  if (interface_.fit(settings.ui, settings.size, imgui_.pixel_scale(), imgui_.pixels_per_unit()))
    ImGuiBackend::reload_fonts();
  run_.covered_pixels = interface_.covered_pixels();
  controls.wells = well_markers(settings.wells, run_.camera());
  // The type of a texture's handle is a pointer or a number, by ImGui's version.
  controls.lab.picture_texture =
      std::bit_cast<ImTextureID>(uintptr_t{lab_picture_.name_for(run_.findings().lab.picture)});
  imgui_.begin_frame(input_.stirred());
  std::vector<Command> commands =
      interface_.build(run_.status(), run_.history(), run_.findings(),
                       run_.investigator().explanations, controls, draft);
  pointer_ = Interface::pointer();
  ImGuiBackend::end_frame();
  run_.look.plate = interface_.plate();
  return commands;
}

// Spare time goes to experiments first. True if there was one.
bool Demo::pace() {
  if (options_.paced) run_.attend(options_.diagnoses && !controller_.controls.searching);
  const uint32_t limit = options_.paced ? run_.settings().fps_limit.value_or(0) : 0;
  const auto period = std::chrono::nanoseconds(limit > 0 ? 1'000'000'000 / limit : 0);
  const auto now = Stopwatch::Clock::now();
  next_frame_due_ = std::max<Stopwatch::Clock::time_point>(next_frame_due_ + period, now);
  const bool shared = controller_.lend(
      std::chrono::duration<double, std::milli>(next_frame_due_ - now).count() - 1);
  if (limit > 0) std::this_thread::sleep_until(next_frame_due_);
  return shared;
}

void Demo::save_screenshot(const std::filesystem::path& path) {
  run_.settle();
  controller_.controls.notice.clear();
  Settings unchanged = run_.settings();
  for (int pass = 0; pass < 2; ++pass)
    build_ui(unchanged);  // windows take a frame to fit their text
  FrameInput input = controller_.next_input(pointer_);
  input.moving = false;
  FrameClock untimed;
  run_.run_frame(input, untimed, false);
  ImGuiBackend::draw();
  write_file(path, screenshot_png());
}

std::string Demo::screenshot_png() const {
  return encode_png(read_framebuffer(*surface_, run_.settings().size), report_text(run_.report()));
}

}  // namespace embers
