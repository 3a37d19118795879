#include "core/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace embers {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

// The header is a Python dictionary. This gives all that follows one of its keys.
std::string_view after_key(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.rfind(fmt::format("'{}'", key)));
  if (colon == std::string_view::npos) throw InputError("its header has no '{}'.", key);
  return trim(header.substr(colon + 1));
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(npy_magic); }

NpyArray parse_npy(std::string_view bytes) {
  const size_t start = bytes.size() > 6 && bytes[6] == 1 ? 10 : 12;
  size_t length = 0;
  for (size_t at = std::min(start, bytes.size()); at-- > 8;)
    length = length << 8 | static_cast<uint8_t>(bytes[at]);
  if (bytes.size() < start + length) throw InputError("it is cut short.");
  const std::string_view header = bytes.substr(start, length);

  NpyArray array{.data = bytes.substr(start + length)};
  if (const std::string_view type = after_key(header, "descr"); type.starts_with('\''))
    array.type = type.substr(1, type.find('\'', 1) - 1);
  const std::string_view shape = after_key(header, "shape");
  if (!shape.starts_with('(')) throw InputError("its shape is damaged.");
  for (const std::string_view side : split(shape.substr(1, shape.find(')') - 1), ',')) {
    if (!side.empty()) array.shape.push_back(parse_count(side, 0, 64 * gibi));
  }
  if (after_key(header, "fortran_order").starts_with("True") &&
      std::ranges::count_if(array.shape, [](uint64_t side) { return side > 1; }) > 1)
    throw InputError("it is in Fortran order. Save numpy.ascontiguousarray() of it.");
  return array;
}

std::string npy_header(const NpyArray& array) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}",
                                 array.type, fmt::join(array.shape, ", "));
  text.resize(round_up(text.size() + 11, 64) - 11, ' ');
  const size_t length = text.size() + 1;
  return std::string(npy_magic) +
         std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)} + text + "\n";
}

}  // namespace embers
