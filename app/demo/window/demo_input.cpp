// The half of Demo that answers the user. It makes no OpenCL call, and leaves the run as it is, so
// it also works in the middle of a slow frame or a build.
#include <GLFW/glfw3.h>
#include <imgui_internal.h>

#include <bit>

#include "base/system/interrupt.hpp"
#include "demo/window/demo.hpp"
#include "demo/window/wells.hpp"

namespace embers {
namespace {

constexpr double notice_ms = 4000;
constexpr double key_answer_ms = 35;  // a frame that is quicker answers by itself
constexpr double pointer_answer_ms = 50;
constexpr double busy_sign_ms = 200;
constexpr double longest_exit_ms = 10'000;

// From 1.87 on, ImGui takes about one key or click from its queue in each layout.
bool input_is_queued() {
#if IMGUI_VERSION_NUM >= 18700
  return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
  return false;
#endif
}

}  // namespace

// A redraw takes time from the kernels on a CPU, so there are no more of them than it takes.
void Demo::attend() {
  if (controller_) take_input();
  if (!controller_) glfwPollEvents();  // keys wait until there is a scene
  if (!since_quit_ && (interrupted() || glfwWindowShouldClose(surface_->window()) != 0))
    since_quit_.emplace();
  if (since_quit_) {
    if (since_attended_.lap_ms() > busy_sign_ms) since_quit_.emplace();  // another wait
    const double ms = since_quit_->elapsed_ms();
    const bool saving = !attendant_.stage().empty();
    if (ms > 2 * busy_sign_ms && !saving && !options_.needs_window)
      glfwHideWindow(surface_->window());
    if (ms > longest_exit_ms && !saving && controller_ && options_.abandon) options_.abandon(*run_);
    return;
  }
  const double due_ms =
      key_unanswered_ ? key_answer_ms : (input_.stirred() ? pointer_answer_ms : busy_sign_ms);
  if (!minimised_ && since_shown_.elapsed_ms() >= due_ms) show_without_scene();
}

void Demo::take_input() {
  const std::vector<Command> pressed = input_.poll(Interface::typing());
  key_unanswered_ |= !pressed.empty();
  obey(pressed);
  if (!input_.stirred()) return;
  const Size size = surface_->size();
  minimised_ = size.pixels() == 0;
  if (!minimised_ && std::exchange(surface_size_, size) != size) controller_->draft.size = size;
  if (!input_.is_full_screen()) windowed_size_ = surface_size_;
}

void Demo::obey(const std::vector<Command>& commands) {
  Controls& controls = controller_->controls;
  for (const Command command : commands) {
    if (command == Command::screenshot) {
      screenshot_wanted_ = true;
      if (!controls.notice_is_error) controls.notice.clear();
    } else if (command == Command::record) {
      video_toggled_ = !video_toggled_;
    } else if (command == Command::full_screen) {
      input_.toggle_full_screen();
    } else if (command == Command::quit ||
               (command == Command::escape && !interface_.close_topmost(controls))) {
      if (!since_quit_) since_quit_.emplace();
    } else if (command != Command::escape) {
      controller_->obey(command);
    }
  }
}

void Demo::fit_ui(const Settings& settings) {
  if (input_.stirred()) imgui_.measure_scale();
  if (interface_.fit(settings, imgui_.pixel_scale(), imgui_.pixels_per_unit()))
    ImGuiBackend::reload_fonts();
}

std::vector<Command> Demo::build_ui() {
  Settings& draft = controller_->draft;
  Controls& controls = controller_->controls;
  const TaskResults& results = run_->investigator().steady();
  since_ui_ = {};
  if (!controls.notice_is_error && controls.since_notice.elapsed_ms() > notice_ms)
    controls.notice.clear();
  fit_ui(draft);
  controls.recording = video_.has_value();
  controls.recorded_seconds = video_ ? static_cast<double>(video_->frames()) / video_->fps : 0;
  controls.wells = well_markers(draft.wells, run_->camera());
  // The type of a texture's handle is a pointer or a number, by ImGui's version.
  controls.lab.picture_texture =
      std::bit_cast<ImTextureID>(uintptr_t{lab_picture_.name_for(results.lab.picture)});
  std::vector<Command> commands;
  do {
    imgui_.begin_frame(input_.stirred());
    const std::vector<Command> more =
        interface_.build({run_->status(), run_->shown_status(), run_->shown_history(),
                          results.measured, results.explanations, results.fix, results.lab},
                         controls, draft);
    commands.insert(commands.end(), more.begin(), more.end());
    pointer_ = Interface::pointer();
    imgui_.end_frame();
    controller_->follow(pointer_);
  } while (input_is_queued());
  input_.note_layout();
  run_->covered_pixels = interface_.covered_pixels();
  run_->look.plate = interface_.plate();
  return commands;
}

// The scene's buffers are OpenCL's, or do not exist yet, so this shows the last picture of it.
void Demo::show_without_scene() {
  const std::string stage = attendant_.stage();
  const Size size = surface_->size();
  if (size.pixels() == 0) return;
  glBindFramebuffer(GL_FRAMEBUFFER, surface_->framebuffer());
  glClearColor(0, 0, 0, 1);
  if (last_scene_) {
    last_scene_->copy_to(surface_->framebuffer(), size);
  } else {
    glClear(GL_COLOR_BUFFER_BIT);
  }
  if (controller_) {
    Controls& controls = controller_->controls;
    const double waited_ms = since_frame_.elapsed_ms();
    if (waited_ms > busy_sign_ms)
      controls.busy = fmt::format("{}… {:.1f} s", stage.empty() ? "The device is busy" : stage,
                                  waited_ms / 1000);
    obey(build_ui());
  } else {
    fit_ui({.size = size});
    imgui_.begin_frame(true);
    interface_.build_splash(stage.empty() ? "Starting OpenCL" : stage);
    imgui_.end_frame();
  }
  imgui_.draw(controller_ ? run_->look : Look(), interface_.drawer(), size);
  swap();
}

void Demo::swap() {
  if (video_ && options_.live) {  // a red edge, which the recording does not have
    const int thickness = std::max(surface_size_.height / 200, 2);
    Painter::lay_plate(
        {.plate = {0, 0, surface_size_.width, thickness}, .plate_colour = {1, 0.15F, 0.15F}},
        surface_size_);
  }
  surface_->swap();
  // A driver may wait for the display in the next call instead, which would pass for work.
  if (options_.live) glFinish();
  since_shown_ = {};
  key_unanswered_ = false;
}

}  // namespace embers
