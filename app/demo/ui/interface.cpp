#include "demo/ui/interface.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "demo/ui/parts.hpp"
#include "demo/ui/tabs/tabs.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

// At a scale of 1.
constexpr float panel_width = 384;
constexpr float drawer_width = 416;
constexpr float panel_height = 720;
constexpr float overlay_margin = 6;
constexpr float overlay_height = 582;
constexpr float compact_width = 270;

constexpr ImGuiWindowFlags plated_window =
    fixed_window | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoBringToFrontOnFocus;

void draw_wells(const View& view, float left) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  for (const WellMarker& well : view.controls.wells) {
    if (well.x * display.x < left) continue;
    ImGui::GetBackgroundDrawList()->AddCircle(
        {well.x * display.x, well.y * display.y}, 9 * view.theme.scale,
        well.attracts ? colours::accent : colours::error, 24, 1.5F * view.theme.scale);
  }
}

// A column of the window's full height.
void begin_column(const char* name, float left, float width, ImGuiWindowFlags flags = 0) {
  const float height = ImGui::GetIO().DisplaySize.y;
  ImGui::SetNextWindowPos({left, 0});
  ImGui::SetNextWindowSize({std::max(width, 1.0F), height});
  ImGui::Begin(name, nullptr, plated_window | flags);
  if (left > 0)
    ImGui::GetBackgroundDrawList()->AddRectFilled({left, 0}, {left + 1, height}, colours::control);
}

}  // namespace

bool Interface::fit(const Settings& settings, float pixel_scale, float pixels_per_unit) {
  const auto width = static_cast<float>(settings.size.width);
  const auto height = static_cast<float>(settings.size.height);
  const bool overlay = settings.ui == UiMode::overlay;
  const bool has_controls = settings.ui == UiMode::panel || settings.ui == UiMode::none;
  // The overlay grows with the picture, so that it can be read when that is posted 800 pixels wide.
  const float usual =
      overlay ? width / 1000
              : std::max(pixel_scale, height / (settings.ui == UiMode::compact ? 1200 : 900));
  const float most =
      !has_controls ? std::min(height / overlay_height, width / (panel_width + 2 * overlay_margin))
                    : std::min(height / panel_height, width / (panel_width + drawer_width));
  const float wanted = std::min(
      settings.ui_scale ? static_cast<float>(*settings.ui_scale) : std::max(usual, 0.8F), most);
  const float scale = std::max(std::floor(wanted * 20 + 0.01F) / 20, 0.5F) / pixels_per_unit;
  mode_ = settings.ui;
  if (scale == theme_.scale && pixels_per_unit == pixels_per_unit_) return false;
  pixels_per_unit_ = pixels_per_unit;
  theme_ = load_theme(scale, pixels_per_unit);
  return true;
}

std::vector<Command> Interface::build(const Shown& shown, Controls& controls, Settings& draft) {
  View view{shown, theme_, controls, draft};
  plate_ = drawer_ = {};
  width_ = 0;
  hides_scene_ = mode_ == UiMode::panel &&
                 (controls.source.open || (controls.lab.open && view.lab.lab != nullptr));
  if (mode_ == UiMode::panel) panel(view);
  if (mode_ == UiMode::overlay || mode_ == UiMode::compact) overlay(view);
  if (mode_ != UiMode::none && !hides_scene_) {
    draw_wells(view, width_);
    timeline_card(view, width_);
  }
  if (controls.offer) offer_card(view, width_);
  if (controls.help_open) key_help_card(view, width_);
  if (!controls.notice.empty() && (controls.notice_is_error || !controls.recording))
    notice_card(view, width_);
  return std::move(view.commands);
}

void Interface::build_splash(std::string_view stage) const {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  begin_column("splash", 0, display.x, ImGuiWindowFlags_NoScrollbar);
  const auto centred = [&](ImFont* font, std::string_view words, ImU32 colour, float rise) {
    const FontScope scope(font);
    draw_text({(display.x - text_size(words).x) / 2, display.y / 2 - rise * theme_.scale}, colour,
              words);
  };
  centred(theme_.large, "Embers", colours::accent, 40);
  centred(theme_.body, fmt::format("{}… {:.1f} s", stage, ImGui::GetTime()), colours::text, 0);
  centred(theme_.small, "A first start takes longest: the driver keeps what it has compiled.",
          colours::dim, -26);
  ImGui::End();
}

bool Interface::close_topmost(Controls& controls) const {
  if (std::exchange(controls.help_open, false) || std::exchange(controls.offer, std::nullopt) ||
      std::exchange(controls.source.open, false) ||
      std::exchange(controls.picked_frame, std::nullopt))
    return true;
  return std::exchange(controls.lab.open, false) && hides_scene_;
}

void Interface::panel(View& view) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  width_ = std::round(theme_.scale * panel_width);
  begin_column("panel", 0, width_,
               ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  lay_plate(0);
  draw_panel(view);
  ImGui::End();

  if (hides_scene_) {
    begin_column("sheet", width_, display.x - width_);
    (view.controls.source.open ? draw_source_sheet : draw_lab_results)(view);
    ImGui::End();
    plate_.right = static_cast<int>(display.x * pixels_per_unit_);
    return;
  }
  if (view.draft.tab != Tab::none) drawer(view);
  const Mark* mark = view.history.last_experiment();
  if (view.draft.tab == Tab::none || display.x - width_ > 260 * theme_.scale)
    news_card(view, width_, mark != nullptr && !fits_panel(view, *mark) ? mark : nullptr,
              view.draft.tab != Tab::why);
  if (view.controls.shows_hint && !view.controls.recording && !view.controls.offer)
    hint_card(view, width_);
}

// It is as tall as its page, and the scene is still worked out behind it.
void Interface::drawer(View& view) {
  const float width = std::round(theme_.scale * drawer_width);
  ImGui::SetNextWindowPos({width_, 0});
  ImGui::SetNextWindowSizeConstraints({width, 0}, {width, ImGui::GetIO().DisplaySize.y});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::PushStyleColor(ImGuiCol_WindowBg, colours::drawer);
  ImGui::Begin(
      "tab", nullptr,
      fixed_window | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleColor();
  ImGui::PopStyleVar();
  drawer_ = window_pixels(0);
  draw_page(view);
  ImGui::End();
  width_ += width;
}

void Interface::overlay(const View& view) {
  const bool is_compact = mode_ == UiMode::compact;
  const float margin = std::round(overlay_margin * theme_.scale);
  const float right =
      margin + std::round((is_compact ? compact_width : panel_width) * theme_.scale);
  ImGui::SetNextWindowPos({margin, margin});
  ImGui::SetNextWindowSize({right - margin, 0});
  ImGui::Begin("overlay", nullptr, plated_window | ImGuiWindowFlags_NoScrollbar);
  lay_plate(ImGui::GetStyle().WindowRounding / 2);
  (is_compact ? draw_compact_overlay : draw_overlay)(view);
  ImGui::End();
  news_card(view, right, nullptr, true);
  width_ = is_compact ? 0 : right;
}

Rect Interface::window_pixels(float inset) const {
  const ImVec2 at = ImGui::GetWindowPos();
  const ImVec2 size = ImGui::GetWindowSize();
  const auto pixels = [&](float units) { return static_cast<int>(units * pixels_per_unit_); };
  return {pixels(at.x + inset), pixels(at.y + inset), pixels(at.x + size.x - inset),
          pixels(at.y + size.y - inset)};
}

void Interface::lay_plate(float inset) {
  const ImVec2 at = ImGui::GetWindowPos();
  const ImVec2 size = ImGui::GetWindowSize();
  if (inset > 0) {  // the rounded rim around the plate
    ImGui::GetBackgroundDrawList()->AddRect({at.x + inset, at.y + inset},
                                            {at.x + size.x - inset, at.y + size.y - inset},
                                            colours::window, inset, 0, 2 * inset);
  }
  plate_ = window_pixels(inset);
}

Pointer Interface::pointer() {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.WantCaptureMouse || !ImGui::IsMousePosValid()) return {};
  Pointer pointer{io.MousePos.x / io.DisplaySize.x, io.MousePos.y / io.DisplaySize.y};
  pointer.is_over_scene = true;
  pointer.wheel = io.MouseWheel;
  pointer.panning = ImGui::IsMouseDown(ImGuiMouseButton_Middle) || io.KeyShift;
  pointer.moves_sun = io.KeyCtrl;
  pointer.clicked = ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
                    io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] < 9;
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
