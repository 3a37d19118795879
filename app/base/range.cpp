#include "base/range.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {

std::string Range::name() const {
  if (depth != 0) return fmt::format("{}x{}x{}", width, height, depth);
  return height == 0 ? format_count(width) : fmt::format("{}x{}", width, height);
}

Range parse_range(std::string_view text) {
  const std::string lower = lower_case(text);
  const auto sides = split(lower, 'x');
  if (sides.size() > 2)
    throw InputError("'{}' is not W or WxH, such as 1Mi or 1920x1080.", one_line(text));
  const Range range{parse_count(sides[0], 1, 64 * gibi),
                    sides.size() == 2 ? parse_count(sides[1], 1, 64 * mebi) : 0};
  if (range.total() > 64 * gibi) throw InputError("'{}' is more than 64Gi in all.", one_line(text));
  return range;
}

}  // namespace embers
