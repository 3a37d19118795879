#include "ui/interface.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ui/lab_results.hpp"
#include "ui/readout.hpp"
#include "ui/source_sheet.hpp"
#include "ui/tabs.hpp"
#include "ui/widgets.hpp"

namespace embers {
namespace {

constexpr float panel_width = 392;
constexpr float overlay_width = 372;
constexpr float overlay_margin = 8;
constexpr float overlay_height = 640;  // with a verdict, a change and a warning showing

constexpr ImGuiWindowFlags fixed_window =
    ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
    ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoFocusOnAppearing;

constexpr ImGuiWindowFlags plated_window =
    fixed_window | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoBackground;

void readout(const View& view, float graph_height, bool steady) {
  draw_identity(view);
  draw_figures(view);
  draw_graphs(view, std::round(graph_height * view.theme.scale), steady);
}

void draw_wells(const View& view, float left) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  for (const WellMarker& well : view.controls.wells) {
    if (well.x * display.x < left) continue;
    ImGui::GetBackgroundDrawList()->AddCircle(
        {well.x * display.x, well.y * display.y}, 9 * view.theme.scale,
        well.attracts ? colours::accent : colours::error, 24, 1.5F * view.theme.scale);
  }
}

void draw_news(const View& view) {
  draw_readings(view);
  if (const Mark* mark = view.history.last_experiment()) draw_change(view, *mark);
  draw_baseline(view);
  draw_warnings(view);
}

// Beside the panel, where its coming and going moves no control from under the pointer.
void news_card(View& view) {
  const float margin = overlay_margin * view.theme.scale;
  ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x - margin, margin}, ImGuiCond_Always,
                          {1, 0});
  ImGui::SetNextWindowSize({std::round(336 * view.theme.scale), 0});
  ImGui::Begin("news", nullptr, fixed_window);
  draw_verdict(view);
  const Remedy& advice = view.findings.verdict.advice;
  if (!advice.key.empty()) {
    const FontScope font(view.theme.small);
    if (ImGui::SmallButton("Try it")) set_from_text(view, advice.key, advice.value);
  }
  draw_activity(view);
  draw_news(view);
  ImGui::End();
}

void toolbar(View& view) {
  constexpr std::array commands{Command::pause, Command::one_frame, Command::restart,
                                Command::screenshot, Command::help};
  const auto names =
      name_list(view.controls.paused ? "Resume" : "Pause", "Step", "Restart", "Screenshot", "Keys");
  if (const auto clicked = choice_buttons(names, SIZE_MAX, SIZE_MAX))
    view.commands.push_back(commands.at(*clicked));
}

void key_help(const View& view, float centre_x) {
  const std::string numbers = fmt::format("1 to {}", view.controls.scenes.size());
  std::string scenes;
  for (const SceneChoice& scene : view.controls.scenes)
    scenes += fmt::format("{}{}", scenes.empty() ? "" : ", ", scene.name);
  const std::array<std::array<std::string_view, 2>, 17> keys{{
      {numbers, scenes},
      {"[  ]", "smaller or larger local size"},
      {"D", "debug or release kernels"},
      {"E", "the slow lines of the source"},
      {"P or F12", "screenshot, into the working folder"},
      {"H", "panel, overlay or nothing"},
      {"Space", "pause"},
      {". (full stop)", "one frame"},
      {"R", "restart"},
      {"F11", "full screen"},
      {"F1", "this help"},
      {"Esc", "close this help, or quit"},
      {"Left drag", "orbit; with Shift, pan"},
      {"Middle drag", "pan"},
      {"Wheel", "zoom"},
      {"Right button", "pull at the scene; with Shift, push"},
      {"Double click", "place or remove a well, if the scene has them; with Shift, it repels"},
  }};
  ImGui::SetNextWindowPos({centre_x, ImGui::GetIO().DisplaySize.y / 2}, ImGuiCond_Always,
                          {0.5F, 0.5F});
  ImGui::Begin("keys", nullptr, fixed_window | ImGuiWindowFlags_AlwaysAutoResize);
  for (const auto& [key, meaning] : keys) {
    text(key, colours::accent);
    ImGui::SameLine(ImGui::GetFontSize() * 7.5F);
    text(meaning);
  }
  if (ImGui::Button("Close")) view.controls.help_open = false;
  ImGui::End();
}

void notice(const View& view, float centre_x) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  const float margin = 14 * view.theme.scale;
  const float widest = std::max(2 * (display.x - centre_x - margin), 10 * margin);
  const float width =
      std::min({text_size(view.controls.notice).x + 2.5F * margin, widest, 50 * margin});
  ImGui::SetNextWindowPos({centre_x, display.y - margin}, ImGuiCond_Always, {0.5F, 1});
  ImGui::SetNextWindowSizeConstraints({width, 0}, {width, display.y / 2});
  ImGui::Begin("notice", nullptr, fixed_window | ImGuiWindowFlags_AlwaysAutoResize);
  wrapped(view.controls.notice, view.controls.notice_is_error ? colours::error : colours::text);
  if (view.controls.notice_is_error && ImGui::Button("Dismiss")) view.controls.notice.clear();
  ImGui::End();
}

}  // namespace

bool Interface::fit(UiMode mode, Size pixels, float pixel_scale, float pixels_per_unit) {
  const auto height = static_cast<float>(pixels.height);
  // The overlay is sized by the picture, so that it can be read when that is posted at half size.
  const float wanted = mode == UiMode::overlay
                           ? std::min({height / overlay_height,
                                       0.6F + height / 900 + std::max(height - 1080, 0.0F) / 1800,
                                       static_cast<float>(pixels.width) / 800})
                           : std::min(std::max(pixel_scale, height / 960), height / 600);
  const float scale = std::max(std::floor(wanted * 20) / 20, 0.7F) / pixels_per_unit;
  mode_ = mode;
  if (scale == theme_.scale && pixels_per_unit == pixels_per_unit_) return false;
  pixels_per_unit_ = pixels_per_unit;
  theme_ = load_theme(scale, pixels_per_unit);
  return true;
}

float Interface::width() const {
  if (mode_ == UiMode::none) return 0;
  return std::round(theme_.scale *
                    (mode_ == UiMode::panel ? panel_width : overlay_width + overlay_margin));
}

std::vector<Command> Interface::build(const Status& status, const History& history,
                                      const Findings& findings,
                                      std::span<const Explanation> explanations, Controls& controls,
                                      Settings& draft) {
  View view{theme_, status, history, findings, explanations, controls, draft};
  plate_ = {};
  hides_scene_ = mode_ == UiMode::panel &&
                 (controls.source.open || (controls.lab.open && findings.lab.lab != nullptr));
  if (mode_ == UiMode::panel) panel(view);
  if (mode_ == UiMode::overlay) overlay(view);
  if (mode_ != UiMode::none && !hides_scene_) draw_wells(view, width());
  const float centre_x = (width() + ImGui::GetIO().DisplaySize.x) / 2;
  if (controls.help_open) key_help(view, centre_x);
  if (!controls.notice.empty()) notice(view, centre_x);
  return std::move(view.commands);
}

// The graphs stay in view while the controls under them scroll.
void Interface::panel(View& view) {
  const float height = ImGui::GetIO().DisplaySize.y;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({width(), height});

  ImGui::Begin(
      "panel", nullptr,
      plated_window | ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);

  lay_plate(0);
  readout(view, std::clamp((height / theme_.scale - 610) / 2, 48.0F, 110.0F), true);

  constexpr std::array pages{kernel_tab, sweep_tab,   why_tab, scene_tab,
                             device_tab, timings_tab, labs_tab};
  ImGui::Spacing();
  tab_ = choice_buttons(name_list("Kernel", "Sweep", "Why", "Scene", "Device", "Timings", "Labs"),
                        tab_, tab_)
             .value_or(tab_);
  ImGui::Spacing();
  ImGui::BeginChild(static_cast<ImGuiID>(tab_ + 1), {0, -ImGui::GetFrameHeightWithSpacing()});
  pages.at(tab_)(view);
  ImGui::EndChild();
  toolbar(view);
  ImGui::End();

  if (hides_scene_) {
    sheet(view);
  } else {
    news_card(view);
  }
}

// It takes the scene's place, on the same plate as the panel.
void Interface::sheet(View& view) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({width(), 0});
  ImGui::SetNextWindowSize({std::max(display.x - width(), 1.0F), display.y});
  ImGui::Begin("sheet", nullptr, plated_window | ImGuiWindowFlags_NoBringToFrontOnFocus);
  (view.controls.source.open ? draw_source_sheet : draw_lab_results)(view);
  ImGui::End();
  plate_.right = static_cast<int>(display.x * pixels_per_unit_);
}

void Interface::overlay(const View& view) {
  const float scale = theme_.scale;
  ImGui::SetNextWindowPos({std::round(overlay_margin * scale), std::round(overlay_margin * scale)});
  ImGui::SetNextWindowSize({std::round(overlay_width * scale), 0});
  ImGui::Begin("overlay", nullptr, plated_window | ImGuiWindowFlags_NoInputs);
  lay_plate(ImGui::GetStyle().WindowRounding / 2);
  readout(view, std::clamp((ImGui::GetIO().DisplaySize.y / scale - 540) / 2, 50.0F, 84.0F), false);
  draw_verdict(view);
  draw_news(view);
  ImGui::End();
}

void Interface::lay_plate(float inset) {
  const ImVec2 at = ImGui::GetWindowPos();
  const ImVec2 size = ImGui::GetWindowSize();
  if (inset > 0) {  // the rounded rim around the plate
    ImGui::GetBackgroundDrawList()->AddRect({at.x + inset, at.y + inset},
                                            {at.x + size.x - inset, at.y + size.y - inset},
                                            colours::window, inset, 0, 2 * inset);
  }
  const auto pixels = [&](float units) { return static_cast<int>(units * pixels_per_unit_); };
  plate_ = {pixels(at.x + inset), pixels(at.y + inset), pixels(at.x + size.x - inset),
            pixels(at.y + size.y - inset)};
}

Pointer Interface::pointer() {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.WantCaptureMouse || !ImGui::IsMousePosValid()) return {};
  Pointer pointer{io.MousePos.x / io.DisplaySize.x, io.MousePos.y / io.DisplaySize.y};
  pointer.wheel = io.MouseWheel;
  pointer.panning = ImGui::IsMouseDown(ImGuiMouseButton_Middle) || io.KeyShift;
  const auto held = [](ImGuiMouseButton button) {
    return ImGui::IsMouseDown(button) && !ImGui::IsMouseClicked(button);
  };
  if (held(ImGuiMouseButton_Left) || held(ImGuiMouseButton_Middle)) {
    pointer.drag_x = io.MouseDelta.x / io.DisplaySize.y;
    pointer.drag_y = io.MouseDelta.y / io.DisplaySize.y;
  }
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) pointer.pull = io.KeyShift ? -1 : 1;
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) pointer.new_well = io.KeyShift ? -1 : 1;
  return pointer;
}

// WantTextInput alone lags a frame behind Enter, and that frame may be a long rebuild.
bool Interface::typing() { return ImGui::GetIO().WantTextInput && ImGui::IsAnyItemActive(); }

}  // namespace embers
