#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace embers {

// A count in one or two dimensions. `height` is 0 in one.
struct Range {
  size_t width = 1;
  size_t height = 0;

  uint64_t total() const { return uint64_t{width} * std::max<size_t>(height, 1); }
  std::string name() const;
};

// N or WxH. Throws InputError.
Range parse_range(std::string_view text);

}  // namespace embers
