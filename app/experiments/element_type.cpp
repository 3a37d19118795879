#include "experiments/element_type.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>
#include <cstring>
#include <random>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace embers {
namespace {

using Numbers = ElementType::Kind;

// Calls `use` with a zero of the C++ type that matches.
template <class Use>
auto with_scalar(const ElementType& type, Use use) {
  const bool is_signed = type.kind == Numbers::signed_whole;
  if (type.kind == Numbers::real) return type.scalar_bytes == 4 ? use(float{}) : use(double{});
  if (type.scalar_bytes == 1) return is_signed ? use(int8_t{}) : use(uint8_t{});
  if (type.scalar_bytes == 2) return is_signed ? use(int16_t{}) : use(uint16_t{});
  if (type.scalar_bytes == 4) return is_signed ? use(int32_t{}) : use(uint32_t{});
  return is_signed ? use(int64_t{}) : use(uint64_t{});
}

template <class Scalar>
Scalar parse_scalar(std::string_view text) {
  using Limits = std::numeric_limits<Scalar>;
  if constexpr (std::is_floating_point_v<Scalar>) {
    if (text.ends_with('f') || text.ends_with('F')) text.remove_suffix(1);
    return static_cast<Scalar>(parse_real(text, Limits::lowest(), Limits::max()));
  } else {
    const bool hex = text.starts_with("0x");
    Scalar value{};
    const auto [end, error] = std::from_chars(text.data() + (hex ? 2 : 0),
                                              text.data() + text.size(), value, hex ? 16 : 10);
    if (error == std::errc() && end == text.data() + text.size()) return value;
    if (error == std::errc::result_out_of_range || text.starts_with('-')) {
      throw InputError("'{}' is not a whole number from {} to {}.", one_line(text), +Limits::min(),
                       +Limits::max());
    }
    return static_cast<Scalar>(
        parse_count(text, 0, std::min<uint64_t>(Limits::max(), uint64_t{1} << 53)));
  }
}

}  // namespace

void ElementType::parse(std::string_view text, char* to) const {
  with_scalar(*this, [&](auto value) {
    value = parse_scalar<decltype(value)>(text);
    std::memcpy(to, &value, sizeof value);
  });
}

double ElementType::value_at(const char* from) const {
  return with_scalar(*this, [&](auto value) {
    std::memcpy(&value, from, sizeof value);
    return static_cast<double>(value);
  });
}

std::string ElementType::random_bytes(size_t size, uint64_t bound, uint32_t seed) const {
  std::string bytes(size, '\0');
  std::mt19937_64 random(seed);
  with_scalar(*this, [&](auto value) {
    using Scalar = decltype(value);
    for (size_t at = 0; at + sizeof value <= size; at += sizeof value) {
      if constexpr (std::is_floating_point_v<Scalar>) {
        value = static_cast<Scalar>(random() >> 40) / (1 << 24);
      } else {
        value = static_cast<Scalar>(random() % bound) & std::numeric_limits<Scalar>::max();
      }
      std::memcpy(&bytes[at], &value, sizeof value);
    }
  });
  return bytes;
}

std::optional<ElementType> find_element_type(std::string_view name) {
  constexpr auto scalars = std::to_array<ElementType>({{"char", Numbers::signed_whole, 1},
                                                       {"uchar", Numbers::unsigned_whole, 1},
                                                       {"short", Numbers::signed_whole, 2},
                                                       {"ushort", Numbers::unsigned_whole, 2},
                                                       {"int", Numbers::signed_whole, 4},
                                                       {"uint", Numbers::unsigned_whole, 4},
                                                       {"long", Numbers::signed_whole, 8},
                                                       {"ulong", Numbers::unsigned_whole, 8},
                                                       {"float", Numbers::real, 4},
                                                       {"double", Numbers::real, 8}});
  std::string wanted = lower_case(trim(name));
  if (constexpr std::string_view prefix = "unsigned "; wanted.starts_with(prefix))
    wanted.replace(0, prefix.size(), "u");
  for (ElementType type : scalars) {
    for (const size_t lanes : {1, 2, 3, 4, 8, 16}) {
      type.lanes = lanes;
      if (type.name() == wanted) return type;
    }
  }
  return std::nullopt;
}

}  // namespace embers
