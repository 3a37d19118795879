#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace embers {

// A count in up to three dimensions. Those that it lacks are 0.
struct Range {
  size_t width = 1;
  size_t height = 0;
  size_t depth = 0;

  size_t dimensions() const { return depth != 0 ? 3 : (height != 0 ? 2 : 1); }
  std::array<size_t, 3> sides() const {
    return {width, std::max<size_t>(height, 1), std::max<size_t>(depth, 1)};
  }
  uint64_t total() const { return uint64_t{width} * sides()[1] * sides()[2]; }
  std::string name() const;
};

// N or WxH. Throws InputError.
Range parse_range(std::string_view text);

struct Size {
  int width = 0;
  int height = 0;
  size_t pixels() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }
  bool operator==(const Size&) const = default;
};

// Pixels, from the top left.
struct Rect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
};

}  // namespace embers
