#pragma once

#include <vector>

#include "demo/gl/surface.hpp"
#include "demo/render/finished_picture.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

// Dear ImGui's context, joined to a surface. Off screen it draws but gets no input.
class ImGuiBackend {
 public:
  // Install other GLFW callbacks first: ImGui's own pass events on to them.
  explicit ImGuiBackend(const Surface& surface);
  ~ImGuiBackend();
  ImGuiBackend(const ImGuiBackend&) = delete;
  ImGuiBackend& operator=(const ImGuiBackend&) = delete;

  // How much larger than usual the monitor wants things, and how many pixels one of ImGui's units
  // is.
  void measure_scale();
  float pixel_scale() const { return pixel_scale_; }
  float pixels_per_unit() const { return pixels_per_unit_; }

  static void reload_fonts();

  // Without `read_window`, the window's size and the pointer are taken to be unchanged.
  void begin_frame(bool read_window);
  void end_frame();

  // Over its plate. Until the next `end_frame`, what lies on the plate, or in another part that the
  // UI covers whole, is then only copied.
  void draw(const Look& look, Rect opaque, Size size);

 private:
  const Surface& surface_;
  float pixel_scale_ = 1;
  float pixels_per_unit_ = 1;
  Stopwatch since_frame_;
  FinishedPicture plate_;
  std::vector<Rect> kept_;
};

}  // namespace embers
