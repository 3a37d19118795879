#include "demo/ui/theme.hpp"

#include <cmath>
#include <initializer_list>

#include "base/embedded.hpp"

namespace embers {
namespace {

ImFont* add_font(std::string_view path, float pixels) {
  static constexpr std::array<ImWchar, 7> glyphs{0x20, 0x17F, 0x2013, 0x2026, 0x2212, 0x2212, 0};
  const std::string_view file = embedded_file(path);
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = 2;
  config.RasterizerMultiply = 1.15F;
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()),
                                                    static_cast<int>(file.size()),
                                                    std::round(pixels), &config, glyphs.data());
}

ImGuiStyle make_style() {
  ImGuiStyle style;
  style.WindowPadding = {14, 10};
  style.FramePadding = {7, 3};
  style.ItemSpacing = {6, 4};
  style.CellPadding = {3, 1};
  style.WindowRounding = style.PopupRounding = 8;
  style.FrameRounding = style.GrabRounding = style.TabRounding = 4;
  style.ScrollbarSize = 9;
  style.GrabMinSize = 6;
  style.WindowBorderSize = 0;
  style.WindowMinSize = {8, 8};

  const auto paint = [&](ImU32 colour, std::initializer_list<ImGuiCol> slots) {
    for (const ImGuiCol slot : slots) style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  paint(colours::text, {ImGuiCol_Text});
  paint(colours::dim, {ImGuiCol_TextDisabled});
  paint(colours::window, {ImGuiCol_WindowBg});
  paint(IM_COL32(32, 29, 44, 255), {ImGuiCol_PopupBg});
  paint(0, {ImGuiCol_ScrollbarBg});
  paint(colours::control, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_Separator});
  paint(colours::hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                           ImGuiCol_HeaderHovered, ImGuiCol_Border, ImGuiCol_ScrollbarGrab});
  paint(colours::selected, {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg,
                            ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  paint(colours::accent, {ImGuiCol_CheckMark});
  return style;
}

}  // namespace

ImU32 colour_of(Timing timing) {
  constexpr ImU32 sky = IM_COL32(86, 180, 233, 255);
  constexpr ImU32 blue = IM_COL32(64, 116, 226, 255);
  constexpr ImU32 pink = IM_COL32(222, 92, 142, 255);
  constexpr ImU32 green = IM_COL32(84, 200, 160, 255);
  constexpr ImU32 purple = IM_COL32(138, 118, 208, 255);
  constexpr std::array kernels{colours::accent,
                               IM_COL32(250, 234, 150, 255),
                               green,
                               sky,
                               IM_COL32(232, 100, 84, 255),
                               purple,
                               pink,
                               blue,
                               IM_COL32(110, 236, 236, 255),
                               IM_COL32(168, 112, 60, 255),
                               IM_COL32(160, 200, 70, 255),
                               IM_COL32(240, 240, 245, 255),
                               IM_COL32(30, 140, 140, 255),
                               IM_COL32(244, 176, 210, 255)};
  if (timing < Timing::main_kernel) return colours::rest;
  return kernels.at((index_of(timing) - index_of(Timing::main_kernel)) % kernels.size());
}

Theme load_theme(float scale, float pixels_per_unit) {
  ImGuiIO& io = ImGui::GetIO();
  io.Fonts->Clear();
  io.FontGlobalScale = 1 / pixels_per_unit;  // glyphs are drawn at the display's own resolution
  ImGui::GetStyle() = make_style();
  ImGui::GetStyle().ScaleAllSizes(scale);

  constexpr std::string_view regular = "assets/fonts/Roboto-Regular.ttf";
  constexpr std::string_view medium = "assets/fonts/Roboto-Medium.ttf";
  const float pixels = scale * pixels_per_unit;
  const float body = 16.5F * pixels;
  const Theme theme{scale,
                    add_font(regular, body),
                    add_font(regular, 15 * pixels),
                    add_font(medium, 17.5F * pixels),
                    add_font(medium, 27 * pixels),
                    add_font("assets/fonts/NotoMono-Regular.ttf", 15 * pixels)};
#if IMGUI_VERSION_NUM >= 19200  // else it keeps the size of the font that has gone
  ImGui::GetStyle().FontSizeBase = std::round(body);
#endif
  return theme;
}

}  // namespace embers
