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

}  // namespace embers
