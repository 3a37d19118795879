#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "base/files/picture_file.hpp"
#include "base/range.hpp"
#include "labs/outcome.hpp"

namespace embers {

using GreyPicture = DecodedPicture;

// A PNG, JPEG or PGM, as it is stored: alpha and EXIF orientation are ignored. Throws InputError.
GreyPicture load_grey_picture(const std::filesystem::path& path);

// Shaded blocks and discs under a little grain, the same each time.
GreyPicture generate_picture(Range size);

// The picture dimmed, with its corners marked, and shrunk to fit a screen.
Picture mark_corners(const GreyPicture& picture, std::span<const Corner> corners);

}  // namespace embers
