#include "labs/corners/grey_picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace embers {

GreyPicture generate_picture(Range size) {
  constexpr int cell = 96;
  const auto hash = [](uint32_t x, uint32_t y) {
    uint32_t bits = (x * 0x9e3779b1U) ^ (y * 0x85ebca6bU);
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
    return bits ^ (bits >> 13);
  };
  GreyPicture picture{size.width, size.height, std::vector<uint8_t>(size.total())};
  for (uint32_t y = 0; y < size.height; ++y) {
    for (uint32_t x = 0; x < size.width; ++x) {
      const uint32_t shape = hash(x / cell + 1, y / cell + 1);
      const int across = std::abs(static_cast<int>(x % cell) - cell / 2);
      const int down = std::abs(static_cast<int>(y % cell) - cell / 2);
      const int reach = 12 + static_cast<int>(shape >> 8 & 31);
      const bool inside = shape % 3 == 0
                              ? across * across + down * down < reach * reach
                              : across < reach && down < 12 + static_cast<int>(shape >> 16 & 31);
      const size_t shade =
          inside ? 16 + (shape >> 24) * 7 / 8 : 70 + 60 * (x + y) / (size.width + size.height);
      picture.pixels[y * size.width + x] = static_cast<uint8_t>(shade + hash(x, y) % 7);
    }
  }
  return picture;
}

Picture mark_corners(const GreyPicture& picture, std::span<const Corner> corners) {
  constexpr size_t longest_side = 1200;
  const size_t shrink = divide_up(std::max(picture.width, picture.height), longest_side);
  const size_t width = divide_up(picture.width, shrink);
  const size_t height = divide_up(picture.height, shrink);
  Picture marked{{static_cast<int>(width), static_cast<int>(height)},
                 std::vector<uint8_t>(3 * width * height)};
  const auto pixel = [&](size_t x, size_t y) {
    return &marked.rgb[3 * ((height - 1 - y) * width + x)];
  };
  for (size_t y = 0; y < height; ++y) {
    for (size_t x = 0; x < width; ++x)
      std::fill_n(pixel(x, y), 3, picture.pixels[y * shrink * picture.width + x * shrink] * 2 / 3);
  }
  // Dots as large as they can be without hiding the picture.
  const size_t room_each = width * height / std::max<size_t>(corners.size(), 1);
  const size_t reach = width <= 200 || room_each < 12 ? 0 : (room_each < 50 ? 1 : 2);
  for (const Corner& corner : corners) {
    const size_t column = corner.x / shrink;
    const size_t row = corner.y / shrink;
    for (size_t y = row - std::min(row, reach); y <= std::min(row + reach, height - 1); ++y) {
      for (size_t x = column - std::min(column, reach); x <= std::min(column + reach, width - 1);
           ++x)
        std::ranges::copy(std::array<uint8_t, 3>{255, 158, 66}, pixel(x, y));
    }
  }
  return marked;
}

}  // namespace embers
