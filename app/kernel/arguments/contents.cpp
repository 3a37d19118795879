#include "kernel/arguments/contents.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "kernel/arguments/data_file.hpp"

namespace embers {
namespace {

template <class Number>
Number filled_number(const ArgumentSpec& spec, uint64_t seed, uint64_t index) {
  const bool bounded = !spec.bounds.empty();
  if (spec.fill == ArgumentSpec::Fill::ramp) {
    const double value = bounded ? spec.bounds[0] + spec.bounds[1] * static_cast<double>(index)
                                 : static_cast<double>(index);
    if constexpr (std::is_integral_v<Number>)
      return static_cast<Number>(std::llround(value));  // it wraps round
    return static_cast<Number>(value);
  }
  const uint64_t bits = random_bits(spec.place + 256 * seed, index);
  if constexpr (std::is_integral_v<Number>) {
    // Whole numbers are often indices, so they stay below the count.
    const uint64_t usual = sizeof(Number) == 1 ? 255 : spec.extent.total() - 1;
    const uint64_t most =
        bounded ? static_cast<uint64_t>(std::min(spec.bounds[1] - spec.bounds[0], 1.8e19))
                : std::min<uint64_t>(usual, std::numeric_limits<Number>::max());
    return static_cast<Number>((bounded ? static_cast<uint64_t>(std::llround(spec.bounds[0])) : 0) +
                               bits % (most + 1));
  } else {
    const double share = sizeof(Number) == 2 ? static_cast<double>(bits >> 53) * 0x1p-11
                                             : static_cast<double>(bits >> 40) * 0x1p-24;
    return static_cast<Number>(bounded ? std::lerp(spec.bounds[0], spec.bounds[1], share) : share);
  }
}

}  // namespace

std::string content_of(const ArgumentSpec& spec, size_t limit, uint64_t seed) {
  const ElementType& type = spec.type;
  const size_t bytes = spec.extent.total() * type.bytes;
  if (bytes > limit)
    throw InputError("it takes {}, and the device has room for {}.", format_bytes(bytes),
                     format_bytes(limit));
  if (spec.fill == ArgumentSpec::Fill::file) return read_elements(spec.file, spec, limit);
  std::string content(bytes, '\0');
  if (spec.fill == ArgumentSpec::Fill::constant) {
    for (size_t at = 0; at < bytes; at += type.bytes) spec.value.copy(&content[at], type.bytes);
  }
  if (spec.fill != ArgumentSpec::Fill::ramp && spec.fill != ArgumentSpec::Fill::random)
    return content;
  type.for_each_number(bytes, [&](const Lane& /*lane*/, auto zero, size_t at, size_t index) {
    put_number(content, at, filled_number<decltype(zero)>(spec, seed, index));
  });
  return content;
}

}  // namespace embers
