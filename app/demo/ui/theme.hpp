#pragma once

#include <imgui.h>

#include "measure/timing.hpp"

namespace embers {

namespace colours {
constexpr ImU32 text = IM_COL32(236, 233, 240, 255);
constexpr ImU32 dim = IM_COL32(164, 160, 178, 255);
constexpr ImU32 accent = IM_COL32(255, 158, 66, 255);
constexpr ImU32 good = IM_COL32(116, 214, 150, 255);
constexpr ImU32 warning = IM_COL32(255, 214, 102, 255);
constexpr ImU32 error = IM_COL32(255, 128, 122, 255);
constexpr ImU32 baseline = IM_COL32(126, 200, 255, 255);
constexpr ImU32 window = IM_COL32(19, 17, 27, 255);
constexpr ImU32 drawer = IM_COL32(26, 23, 37, 255);
constexpr ImU32 well = IM_COL32(10, 9, 15, 255);
constexpr ImU32 control = IM_COL32(41, 38, 55, 255);
constexpr ImU32 hovered = IM_COL32(62, 57, 82, 255);
constexpr ImU32 selected = IM_COL32(138, 72, 24, 255);
constexpr ImU32 rest = IM_COL32(78, 74, 98, 255);  // all of a frame that is no kernel
constexpr ImU32 grid = IM_COL32(255, 255, 255, 36);
}  // namespace colours

// A kernel has one colour wherever it is shown.
ImU32 colour_of(Timing timing);

// Fonts and style at one scale. Lengths in the UI are written for a scale of 1 and multiplied by
// it.
struct Theme {
  float scale = 0;
  ImFont* body = nullptr;
  ImFont* small = nullptr;
  ImFont* strong = nullptr;
  ImFont* large = nullptr;
  ImFont* code = nullptr;
};

// Replaces ImGui's fonts and style; not during a frame.
Theme load_theme(float scale, float pixels_per_unit);

class FontScope {
 public:
  explicit FontScope(ImFont* font) { ImGui::PushFont(font); }
  ~FontScope() { ImGui::PopFont(); }
  FontScope(const FontScope&) = delete;
  FontScope& operator=(const FontScope&) = delete;
};

}  // namespace embers
