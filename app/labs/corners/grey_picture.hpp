#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "base/range.hpp"
#include "labs/outcome.hpp"

namespace embers {

// A byte a pixel, top row first.
struct GreyPicture {
  size_t width = 0;
  size_t height = 0;
  std::vector<uint8_t> pixels;
};

constexpr Range largest_picture{16384, 16384};
constexpr uint64_t most_picture_pixels = 64 * 1024 * 1024;

// A PNG, JPEG or PGM, as it is stored: alpha and EXIF orientation are ignored. Throws InputError.
GreyPicture load_grey_picture(const std::filesystem::path& path);

// Shaded blocks and discs under a little grain, the same each time.
GreyPicture generate_picture(Range size);

// The picture dimmed, with its corners marked, and shrunk to fit a screen.
Picture mark_corners(const GreyPicture& picture, std::span<const Corner> corners);

// Throws InputError past the limits.
void require_picture_size(uint64_t width, uint64_t height);

}  // namespace embers
