#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/numbers.hpp"
#include "kernel/arguments/contents.hpp"

namespace embers {

// Whole numbers go into one digest. Reals go into weighted sums over blocks, which rounding barely
// moves.
Json fingerprint(const ArgumentSpec& spec, std::string_view content) {
  const ElementType& type = spec.type;
  const size_t numbers = content.size() / type.bytes * type.numbers();
  const size_t block = divide_up(numbers, 64);
  std::vector<double> sums(divide_up(numbers, block));
  std::vector<double> sizes(sums.size());
  uint64_t digest = 0;
  type.for_each_number(content.size(), [&](const Lane& /*lane*/, auto number, size_t at, size_t i) {
    number = number_at<decltype(number)>(content, at);
    const auto value = static_cast<double>(number);
    const uint64_t weight = (i + 1) * 0x9e3779b97f4a7c15;
    if constexpr (std::is_integral_v<decltype(number)>) {
      digest += (static_cast<uint64_t>(number) + 1) * ((weight ^ weight >> 29) | 1);
    } else if (!std::isfinite(value)) {
      digest += weight;
    } else {
      sums[i / block] += value * (1 + static_cast<double>(weight >> 56) / 256);
      sizes[i / block] += std::abs(value);
    }
  });
  if (!type.has_reals()) sums = sizes = {};
  return {{"name", spec.name},
          {"numbers", numbers},
          {"digest", fmt::format("{:016x}", digest)},
          {"sums", sums},
          {"sizes", sizes}};
}

}  // namespace embers
