#pragma once

#include "render/surface.hpp"

namespace embers {

// Dear ImGui's context, joined to a surface. Off screen it draws but gets no input.
class ImGuiBackend {
 public:
  // Install other GLFW callbacks first: ImGui's own pass events on to them.
  explicit ImGuiBackend(const Surface& surface);
  ~ImGuiBackend();
  ImGuiBackend(const ImGuiBackend&) = delete;
  ImGuiBackend& operator=(const ImGuiBackend&) = delete;

  // How much larger than usual the monitor wants things, in pixels and in ImGui's units.
  float pixel_scale() const;
  float pixels_per_unit() const;

  static void reload_fonts();
  void begin_frame() const;
  static void end_frame();
  static void draw();

 private:
  const Surface& surface_;
};

}  // namespace embers
