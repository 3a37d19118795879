#include "demo/ui/widgets.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "base/text.hpp"

namespace embers {

void text(std::string_view words, ImU32 colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
  ImGui::PopStyleColor();
}

// ImGui would also break after the point in 4.36, so this breaks at spaces first, and keeps a time
// with its unit.
void wrapped(std::string_view words, ImU32 colour) {
  const float room = ImGui::GetContentRegionAvail().x;
  std::string lines(words);

  float used = 0;
  for (size_t begin = 0; begin < words.size();) {
    size_t end = std::min(words.find_first_of(" \n", begin + 1), words.size());
    if (const std::string_view rest = words.substr(end);
        rest.starts_with(" ms") || rest.starts_with(" µs")) {
      end = std::min(words.find_first_of(" \n", end + 1), words.size());
    }
    const float width = text_size(words.substr(begin, end - begin)).x;
    if (words[begin] == ' ' && used + width > room) lines[begin] = '\n';
    used = (lines[begin] == '\n' ? 0 : used) + width;
    begin = end;
  }
  ImGui::PushTextWrapPos(0);
  text(lines, colour);
  ImGui::PopTextWrapPos();
}

void one_row(std::string_view words, ImU32 colour, float width) {
  const float room = width > 0 ? width : ImGui::GetContentRegionAvail().x;
  std::string row = one_line(words, 400);
  if (text_size(row).x <= room) return text(row, colour);
  const char* end = nullptr;
  ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), room - text_size("… ").x, 0, row.data(),
                                  row.data() + row.size(), &end);
  row.resize(end - row.data());
  text(row + "…", colour);
  tooltip(words);
}

void right_aligned(std::string_view words, ImU32 colour) {
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x -
                       text_size(words).x);
  text(words, colour);
}

ImVec2 text_size(std::string_view words) {
  return ImGui::CalcTextSize(words.data(), words.data() + words.size());
}

void draw_text(ImVec2 at, ImU32 colour, std::string_view words) {
  ImGui::GetWindowDrawList()->AddText({std::round(at.x), std::round(at.y)}, colour, words.data(),
                                      words.data() + words.size());
}

void begin_tooltip(float width) {
  const float beside = ImGui::GetWindowPos().x + ImGui::GetWindowWidth();
  const ImGuiIO& io = ImGui::GetIO();
  if (beside + width + 2 * ImGui::GetStyle().WindowPadding.x < io.DisplaySize.x)
    ImGui::SetNextWindowPos({beside, io.MousePos.y}, ImGuiCond_Always,
                            {0, std::clamp(io.MousePos.y / io.DisplaySize.y, 0.0F, 1.0F)});
  ImGui::BeginTooltip();
}

void swatch(ImVec2 at, ImU32 colour) {
  const float line = ImGui::GetTextLineHeight();
  ImGui::GetWindowDrawList()->AddRectFilled({at.x, at.y + line * 0.22F},
                                            {at.x + line * 0.56F, at.y + line * 0.78F}, colour);
}

void tooltip(std::string_view words) {
  if (words.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) ||
      ImGui::IsAnyItemActive())
    return;
  begin_tooltip(ImGui::GetFontSize() * 22);
  ImGui::PushTextWrapPos(ImGui::GetFontSize() * 22);
  text(words);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void row_label(std::string_view label, std::string_view help) {
  ImGui::AlignTextToFramePadding();
  const float left = ImGui::GetCursorPosX();
  // A long label takes a little from its control.
  const float gap = ImGui::GetStyle().ItemSpacing.x / 2;
  const float needed = ImGui::CalcTextSize(label.data(), label.data() + label.size()).x + gap + 1;
  const float width = std::clamp(needed, 5.6F * ImGui::GetFontSize(), 6.4F * ImGui::GetFontSize());
  one_row(label, colours::dim, width - gap);
  tooltip(help);
  ImGui::SameLine(left + width);
  ImGui::SetNextItemWidth(-FLT_MIN);
}

bool toggle_button(const char* label, bool on, float width) {
  ImGui::PushStyleColor(ImGuiCol_Button, on ? colours::selected : colours::control);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, on ? colours::selected : colours::hovered);
  const bool clicked = ImGui::Button(label, {width, 0});
  ImGui::PopStyleColor(2);
  return clicked;
}

std::optional<size_t> choice_buttons(std::span<const std::string_view> names, size_t chosen,
                                     size_t in_effect, std::span<const std::string> refusals) {
  const auto count = static_cast<float>(names.size());
  const float gap = std::round(ImGui::GetStyle().ItemSpacing.x / 2);
  float spare = ImGui::GetContentRegionAvail().x - gap * (count - 1);
  for (const std::string_view name : names) spare -= text_size(name).x;
  std::optional<size_t> clicked;
  // The labels are centred, so in a tight row they may use their padding.
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) ImGui::SameLine(0, gap);
    const float width = text_size(names[i]).x + spare / count;
    const std::string_view refusal = i < refusals.size() ? refusals[i] : std::string_view();
    ImGui::PushStyleVar(ImGuiStyleVar_DisabledAlpha, 0.3F);
    ImGui::BeginDisabled(!refusal.empty());
    if (toggle_button(std::string(names[i]).c_str(), i == chosen, width)) clicked = i;
    ImGui::EndDisabled();
    ImGui::PopStyleVar();
    tooltip(refusal);
    if (i == in_effect && i != chosen) {
      const ImVec2 corner = ImGui::GetItemRectMax();
      ImGui::GetWindowDrawList()->AddRectFilled({corner.x - width + gap, corner.y - gap * 0.7F},
                                                {corner.x - gap, corner.y}, colours::accent);
    }
  }
  ImGui::PopStyleVar();
  return clicked;
}

std::string title_case(std::string_view name) {
  std::string title(name);
  if (title.find(' ') == std::string::npos) std::ranges::replace(title, '_', ' ');
  title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
  return title;
}

std::optional<std::string> text_field(const char* id, std::string_view value, const char* hint) {
  std::array<char, 1024> buffer{};
  value.copy(buffer.data(), buffer.size() - 1);
  const bool entered = ImGui::InputTextWithHint(
      id, hint, buffer.data(), buffer.size(),
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  if (!entered) return std::nullopt;
  return buffer.data();
}

void divider() {
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const ImVec2 end(start.x + ImGui::GetContentRegionAvail().x,
                   start.y + std::floor(ImGui::GetStyle().ItemSpacing.y / 4));
  ImGui::GetWindowDrawList()->AddRectFilled(start, end, colours::control);
  ImGui::Dummy({});
}

}  // namespace embers
