#pragma once

#include <array>
#include <cstdint>
#include <glm/gtc/packing.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace embers {

struct Half {
  Half() = default;
  explicit Half(double value) : bits(glm::packHalf1x16(static_cast<float>(value))) {}
  explicit operator double() const { return glm::unpackHalf1x16(bits); }

  uint16_t bits;
};

// One of OpenCL C's number types.
struct Scalar {
  enum class Kind { signed_whole, unsigned_whole, real };

  std::string_view name;
  Kind kind = Kind::real;
  size_t bytes = 4;

  bool is_real() const { return kind == Kind::real; }

  // Calls `use` with a zero of the C++ type that matches.
  template <class Use>
  auto visit(Use use) const {
    const bool is_signed = kind == Kind::signed_whole;
    if (is_real()) return bytes == 2 ? use(Half{}) : (bytes == 4 ? use(float{}) : use(double{}));
    if (bytes == 1) return is_signed ? use(int8_t{}) : use(uint8_t{});
    if (bytes == 2) return is_signed ? use(int16_t{}) : use(uint16_t{});
    if (bytes == 4) return is_signed ? use(int32_t{}) : use(uint32_t{});
    return is_signed ? use(int64_t{}) : use(uint64_t{});
  }

  // Throws InputError.
  void parse(std::string_view text, char* to) const;
  std::string text_at(const char* from) const;
};

// One number within an element.
struct Lane {
  size_t offset = 0;
  Scalar scalar;
  std::string member;  // such as ".s1" or ".mass"
};

// A number, a vector such as float4, or a struct.
struct ElementType {
  std::string name;
  size_t bytes = 0;
  std::vector<Lane> lanes;
  bool is_struct = false;

  const Scalar& scalar() const { return lanes.front().scalar; }
};

// A kernel's own typedefs and structs, by name.
using OwnTypes = std::map<std::string, ElementType, std::less<>>;

// Each scalar and vector type.
std::span<const ElementType> built_in_types();

std::optional<ElementType> find_element_type(std::string_view name, const OwnTypes& own = {});

}  // namespace embers
