// PNG and JPEG files as input.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "base/range.hpp"

namespace embers {

constexpr Range largest_picture{16384, 16384};
constexpr uint64_t most_picture_pixels = 64 * 1024 * 1024;
constexpr size_t max_picture_bytes = 256 * 1024 * 1024;

// A byte for each channel, top row first, as it is stored: EXIF orientation is ignored.
struct DecodedPicture {
  size_t width = 0;
  size_t height = 0;
  std::vector<uint8_t> pixels;
};

bool is_jpeg(std::string_view bytes);

// These throw InputError, with a reason that starts with "it".
void require_picture_size(uint64_t width, uint64_t height);
[[noreturn]] void refuse_cut_picture();
DecodedPicture decode_grey(std::string_view bytes);
DecodedPicture decode_rgba(std::string_view bytes);

// As large as it fits in that size, in the middle, with clear black around it.
DecodedPicture fitted_rgba(const DecodedPicture& picture, size_t width, size_t height);

}  // namespace embers
