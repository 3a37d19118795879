#include "kernel/arguments/element_type.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

template <class Number>
Number parse_scalar(std::string_view text) {
  using Limits [[maybe_unused]] = std::numeric_limits<Number>;
  if constexpr (std::is_same_v<Number, Half>) {
    return Half(parse_real(text, -65504, 65504));
  } else if constexpr (std::is_floating_point_v<Number>) {
    if (text.ends_with('f') || text.ends_with('F')) text.remove_suffix(1);
    return static_cast<Number>(parse_real(text, Limits::lowest(), Limits::max()));
  } else {
    const bool hex = text.starts_with("0x");
    Number value{};
    const auto [end, error] = std::from_chars(text.data() + (hex ? 2 : 0),
                                              text.data() + text.size(), value, hex ? 16 : 10);
    if (error == std::errc() && end == text.data() + text.size()) return value;
    if (error == std::errc::result_out_of_range || text.starts_with('-')) {
      throw InputError("'{}' is not a whole number from {} to {}.", one_line(text), +Limits::min(),
                       +Limits::max());
    }
    return static_cast<Number>(
        parse_count(text, 0, std::min<uint64_t>(Limits::max(), uint64_t{1} << 53)));
  }
}

}  // namespace

void Scalar::parse(std::string_view text, char* to) const {
  visit([&](auto value) {
    value = parse_scalar<decltype(value)>(text);
    std::memcpy(to, &value, sizeof value);
  });
}

std::string Scalar::text_at(const char* from) const {
  return visit([&](auto value) {
    std::memcpy(&value, from, sizeof value);
    if constexpr (std::is_same_v<decltype(value), Half>) {
      return fmt::format("{:.4g}", static_cast<double>(value));
    } else {
      return fmt::format("{}", +value);
    }
  });
}

size_t ElementType::numbers() const {
  size_t count = 0;
  for (const Lane& lane : lanes) count += lane.repeats;
  return count;
}

std::string ElementType::path_at(const Lane& lane, size_t at) const {
  std::string member = lane.member;
  if (lane.repeats > 1)
    member.insert(member.find("[]") + 1, std::to_string((at % bytes - lane.offset) / lane.step));
  return fmt::format("[{}]{}", at / bytes, member);
}

std::span<const ElementType> built_in_types() {
  static const std::vector<ElementType> all = [] {
    constexpr auto whole = Scalar::Kind::signed_whole;
    constexpr auto natural = Scalar::Kind::unsigned_whole;
    constexpr auto real = Scalar::Kind::real;
    std::vector<ElementType> types;
    for (const Scalar& scalar : std::to_array<Scalar>({{"char", whole, 1},
                                                       {"uchar", natural, 1},
                                                       {"short", whole, 2},
                                                       {"ushort", natural, 2},
                                                       {"int", whole, 4},
                                                       {"uint", natural, 4},
                                                       {"long", whole, 8},
                                                       {"ulong", natural, 8},
                                                       {"half", real, 2},
                                                       {"float", real, 4},
                                                       {"double", real, 8}})) {
      for (const size_t lanes : {1, 2, 3, 4, 8, 16}) {
        ElementType type{std::string(scalar.name) + (lanes > 1 ? std::to_string(lanes) : ""),
                         scalar.bytes * (lanes == 3 ? 4 : lanes)};
        for (size_t i = 0; i < lanes; ++i)
          type.lanes.push_back(
              {i * scalar.bytes, scalar, lanes > 1 ? fmt::format(".s{:x}", i) : ""});
        types.push_back(std::move(type));
      }
    }
    return types;
  }();
  return all;
}

std::optional<ElementType> find_element_type(std::string_view name, const OwnTypes& own) {
  if (const auto found = own.find(trim(name)); found != own.end()) return found->second;
  std::string wanted = lower_case(trim(name));
  if (constexpr std::string_view prefix = "unsigned "; wanted.starts_with(prefix))
    wanted.replace(0, prefix.size(), "u");
  const auto found = std::ranges::find(built_in_types(), wanted, &ElementType::name);
  return found != built_in_types().end() ? std::optional(*found) : std::nullopt;
}

}  // namespace embers
