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

std::string encode_png(const Picture& picture, std::string report);

bool is_png(std::string_view bytes);

// Needs only the bytes before the pixels. Throws InputError.
std::string report_in_png(std::string_view bytes);

}  // namespace embers
