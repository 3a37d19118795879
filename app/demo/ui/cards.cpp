
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/files/kernel_file.hpp"
#include "base/text.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/setting_rows.hpp"

namespace embers {
namespace {

float card_margin(const View& view) { return std::round(10 * view.theme.scale); }

// As wide as it wants, if the scene has room, and else over the panel.
void begin_card(const View& view, const char* name, float width, float left, ImVec2 anchor,
                float y) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  const float margin = card_margin(view);
  width = std::round(std::min(
      {width, std::max(display.x - left - 2 * margin, 240 * view.theme.scale), display.x}));
  const float spare = display.x - left - 2 * margin - width;
  ImGui::SetNextWindowPos({std::round(left + margin + (spare < 0 ? spare : spare * anchor.x)), y},
                          ImGuiCond_Always, {0, anchor.y});
  ImGui::SetNextWindowSizeConstraints({width, 0}, {width, display.y * 0.6F});
  ImGui::Begin(name, nullptr, fixed_window | ImGuiWindowFlags_AlwaysAutoResize);
}

// True if its Close button is pressed.
bool card_heading(std::string_view title) {
  text(title, colours::accent);
  ImGui::SameLine(ImGui::GetWindowWidth() - text_size("Close").x -
                  2 * ImGui::GetStyle().FramePadding.x - ImGui::GetStyle().WindowPadding.x);
  return ImGui::SmallButton("Close");
}

void key_cap(const View& view, std::string_view key, bool tried) {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float side = ImGui::GetFrameHeight();
  ImGui::GetWindowDrawList()->AddRectFilled(at, {at.x + side, at.y + side},
                                            tried ? colours::control : colours::selected,
                                            4 * view.theme.scale);
  const ImVec2 size = text_size(key);
  draw_text({at.x + (side - size.x) / 2, at.y + (side - size.y) / 2},
            tried ? colours::dim : colours::text, key);
  ImGui::Dummy({side, side});
  ImGui::SameLine();
  ImGui::AlignTextToFramePadding();
}

}  // namespace

void key_help_card(const View& view, float left) {
  const std::string numbers = fmt::format("1 to {}", view.controls.scenes.size());
  std::string scenes;
  for (const SceneChoice& scene : view.controls.scenes)
    scenes += fmt::format("{}{}", scenes.empty() ? "" : ", ", scene.name);
  const std::array<std::array<std::string_view, 2>, 26> keys{{
      {numbers, scenes},
      {"[  ]", "smaller or larger local size"},
      {"D", "debug or release kernels"},
      {"W", "why the frame takes as long as it does"},
      {"S", "sweep the local sizes"},
      {"E", "the slow lines of the source"},
      {"P or F12", "screenshot, into the working folder"},
      {"V", "start or stop a recording"},
      {"N", "the scene's next preset"},
      {"T", "the next page of the tabs"},
      {"H", "panel, overlay or nothing"},
      {"C", "the compact overlay"},
      {"Space", "pause the scene and the graph"},
      {". (full stop)", "one step"},
      {"R", "restart"},
      {"F11", "full screen"},
      {"F1", "this help"},
      {"Esc", "close this help or a result, or quit"},
      {"Left drag", "orbit; with Shift, pan"},
      {"Ctrl drag, click", "move the sun, with shadows; focus, with an aperture"},
      {"Middle drag", "pan"},
      {"Wheel", "zoom"},
      {"Right button", "pull, or drag the ball; with Shift, push or stir"},
      {"Double click", "place or remove a well, if the scene has them; with Shift, it repels"},
      {"Click the graph", "that frame's timeline"},
      {"Drop a file", "load a .cl kernel, a job, a screenshot or settings"},
  }};
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  const bool fits_scene = display.x - left > 640 * view.theme.scale;
  ImGui::SetNextWindowPos({(display.x + (fits_scene ? left : 0)) / 2, display.y / 2},
                          ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::Begin("keys", nullptr, fixed_window | ImGuiWindowFlags_AlwaysAutoResize);
  for (const auto& [key, meaning] : keys) {
    text(key, colours::accent);
    ImGui::SameLine(ImGui::GetFontSize() * 7.5F);
    text(meaning);
  }
  if (ImGui::Button("Close")) view.controls.help_open = false;
  ImGui::End();
}

void offer_card(View& view, float left) {
  const OfferedKernel& offer = view.controls.offer.value();
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  const float margin = card_margin(view);
  if (display.x - left < 420 * view.theme.scale) left = 0;
  ImGui::SetNextWindowPos({left + margin, margin});
  ImGui::SetNextWindowSize({display.x - left - 2 * margin, display.y - 2 * margin});
  ImGui::Begin("offer", nullptr, fixed_window);
  wrapped(fmt::format("This picture carries the kernel {}", one_line(offer.name, 60)),
          colours::accent);
  wrapped(
      "A kernel is code. On a CPU it runs with your rights, so run it only if you have read it, or "
      "trust whoever made it.");
  const auto clicked = action_buttons(name_list("Do not run it (Esc)", "Run it"));
  ImGui::BeginChild("source");
  {
    const FontScope font(view.theme.code);
    // Line by line, as ImGui would stop at a zero byte, and hide the rest.
    for (const SourceLine& line : source_lines(offer.source)) {
      std::string shown(line.text);
      std::ranges::replace_if(
          shown, [](char letter) { return letter >= 0 && letter < ' ' && letter != '\t'; }, '?');
      wrapped(shown);
    }
  }
  ImGui::EndChild();
  ImGui::End();
  if (clicked == 1U) view.commands.push_back(Command::run_offer);
  if (clicked) view.controls.offer.reset();
}

void notice_card(const View& view, float left) {
  const float width =
      std::min(text_size(view.controls.notice).x + 36 * view.theme.scale, 700 * view.theme.scale);
  begin_card(view, "notice", width, left, {0.5F, 1},
             ImGui::GetIO().DisplaySize.y - card_margin(view));
  wrapped(view.controls.notice, view.controls.notice_is_error ? colours::error : colours::text);
  if (view.controls.notice_is_error && ImGui::Button("Dismiss")) view.controls.notice.clear();
  ImGui::End();
}

void hint_card(const View& view, float left) {
  constexpr double lifetime_s = 90;
  std::array<bool, 3>& tried = view.controls.hint_tried;
  const Mark* mark = view.history.last_experiment();
  tried[0] |= mark != nullptr && mark->find("local size") != nullptr;
  tried[1] |= view.draft.tab == Tab::sweep;
  tried[2] |= view.draft.tab == Tab::why;
  if (std::ranges::count(tried, false) == 0 || ImGui::GetTime() > lifetime_s)
    view.controls.shows_hint = false;
  if (view.draft.tab != Tab::none || !view.controls.notice.empty() || view.controls.picked_frame)
    return;

  constexpr std::array<std::array<std::string_view, 2>, 3> steps{
      {{"[", "Halve the local size; ] doubles it"},
       {"S", "Time every size, and see why"},
       {"W", "See why the frame takes this long"}}};
  begin_card(view, "hint", 300 * view.theme.scale, left, {1, 1},
             ImGui::GetIO().DisplaySize.y - card_margin(view));
  if (card_heading("Three things to try")) view.controls.shows_hint = false;
  for (size_t i = 0; i < steps.size(); ++i) {
    key_cap(view, steps.at(i)[0], tried.at(i));
    one_row(steps.at(i)[1], tried.at(i) ? colours::dim : colours::text);
  }
  ImGui::End();
}

void news_card(const View& view, float left, const Mark* change, bool with_warnings) {
  const auto warnings =
      with_warnings ? pressing_warnings(view.status) : std::vector<const Warning*>();
  if (warnings.empty() && change == nullptr && !view.controls.baseline) return;
  begin_card(view, "news", 370 * view.theme.scale, left, {1, 0}, card_margin(view));
  if (change != nullptr) draw_change(view, *change);
  draw_baseline(view);
  for (const Warning* warning : warnings) remark(view, warning->text, colours::warning);
  ImGui::End();
}

void timeline_card(const View& view, float left) {
  if (!view.controls.picked_frame) return;
  const RecentFrame& frame = *view.controls.picked_frame;
  begin_card(view, "timeline", 700 * view.theme.scale, left, {0.5F, 1},
             ImGui::GetIO().DisplaySize.y - card_margin(view));
  const bool is_closed = card_heading(fmt::format("Frame {}: {} of work", frame.sample.number,
                                                  format_duration(frame.sample.ms[Timing::work])));
  draw_timeline(view, frame);
  ImGui::End();
  if (is_closed) view.controls.picked_frame.reset();
}

}  // namespace embers
