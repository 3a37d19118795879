#pragma once

#include <vector>

#include "demo/ui/view.hpp"

namespace embers {

// The mouse, while it is over the scene and not the UI.
struct Pointer {
  float x = 0;  // 0 to 1 across the window, from the top left
  float y = 0;
  float drag_x = 0;  // in heights of the window
  float drag_y = 0;
  float wheel = 0;
  float pull = 0;      // 1 attracts, -1 repels
  float new_well = 0;  // its mass, after a double click
  bool panning = false;
  bool moves_sun = false;
  bool clicked = false;  // and did not drag
  bool is_over_scene = false;
};

// The panel, the overlay, the key help and notices. It edits a draft, and makes no CL or GL call.
class Interface {
 public:
  // Picks the scale for a picture; call before each frame. True if the fonts were replaced.
  bool fit(const Settings& settings, float pixel_scale, float pixels_per_unit);

  std::vector<Command> build(const Shown& shown, Controls& controls, Settings& draft);
  // For the time before there is a scene.
  void build_splash(std::string_view stage) const;

  // What Escape does. False if nothing was open.
  bool close_topmost(Controls& controls) const;

  // How much of the picture's left side the UI hides.
  float covered_pixels() const { return width_ * pixels_per_unit_; }

  // The background of the panel or overlay, which the caller fills with the window colour.
  Rect plate() const { return plate_; }

  Rect drawer() const { return drawer_; }  // of the open tab, which is opaque too
  bool hides_scene() const { return hides_scene_; }

  static Pointer pointer();
  static bool typing();

 private:
  void panel(View& view);
  void drawer(View& view);
  void overlay(const View& view);
  void lay_plate(float inset);
  Rect window_pixels(float inset) const;

  Theme theme_;
  UiMode mode_ = UiMode::none;
  float pixels_per_unit_ = 1;
  float width_ = 0;
  bool hides_scene_ = false;
  Rect plate_;
  Rect drawer_;
};

}  // namespace embers
