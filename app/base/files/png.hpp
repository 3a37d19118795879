// Screenshots: a PNG with the report in a text chunk.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/range.hpp"

namespace embers {

// Three bytes a pixel, bottom row first, as OpenGL reads them.
struct Picture {
  Size size;
  std::vector<uint8_t> rgb;
};

// `parcels` go into private chunks after the pixels.
std::string encode_png(const Picture& picture, std::string report,
                       const std::vector<std::string>& parcels = {});

// Throws InputError if one is damaged.
std::vector<std::string_view> parcels_in_png(std::string_view bytes);

bool is_png(std::string_view bytes);

// Needs only the bytes before the pixels. Throws InputError.
std::string report_in_png(std::string_view bytes);

}  // namespace embers
