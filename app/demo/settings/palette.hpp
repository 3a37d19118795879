// The colours that a particle's heat, from 0 to 1, runs through.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

namespace embers {

constexpr size_t max_palette_colours = 6;

// Evenly spaced, in linear light. A colour may be brighter than 1.
using Palette = std::vector<std::array<float, 3>>;

std::vector<std::string_view> palette_names();

// A name, or colours such as "#102060, #ff8040 #fff". Throws InputError.
Palette parse_palette(std::string_view text);

// How a scene is drawn.
struct SceneStyle {
  std::string_view palette;  // a name or colours, as for --palette
  bool fades = true;         // to black at a heat of 0, so that no particle vanishes with a pop
  double light_m2 = 45;  // of all particles together, as the area it would fill at full brightness
  double glow = 1;
  bool has_floor = true;
  bool sways = true;            // the camera, while it is left alone
  double spark_metres = 0.024;  // the radius of a usual spark
  double streak_steps = 5;      // of motion, that a streak shows

  bool is_continuous = true;  // if not, each particle is meant to be seen, and none is grain
  bool shines = false;        // by its own light, so that with shadows it only hides
  float dusty_share = 1;      // of the particles, which casts the shadows

  // On the pixel that it falls in.
  double light_of_each(uint64_t particles, double pixels_per_metre) const {
    return light_m2 * pixels_per_metre * pixels_per_metre / static_cast<double>(particles);
  }
};

}  // namespace embers
