#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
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

// Of a half, a float or a double, by its size.
constexpr double epsilon_of(size_t bytes) {
  return bytes == 2 ? 0x1p-10 : (bytes == 4 ? 0x1p-23 : 0x1p-52);
}
constexpr double least_normal(size_t bytes) {
  return bytes == 2 ? 0x1p-14 : (bytes == 4 ? 0x1p-126 : 0x1p-1022);
}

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

// One number within an element, or the run of them in a long array.
struct Lane {
  size_t offset = 0;
  Scalar scalar;
  std::string member;  // such as ".s1" or ".mass"; a run's has [] for its index
  size_t repeats = 1;
  size_t step = 0;  // in bytes, within a run
};

template <class Number>
Number number_at(std::string_view bytes, size_t at) {
  Number number{};
  std::memcpy(&number, bytes.data() + at, sizeof number);
  return number;
}

template <class Number>
void put_number(std::string& bytes, size_t at, Number number) {
  std::memcpy(&bytes[at], &number, sizeof number);
}

// A number, a vector such as float4, or a struct.
struct ElementType {
  std::string name;
  size_t bytes = 0;
  std::vector<Lane> lanes;
  bool is_struct = false;

  const Scalar& scalar() const { return lanes.front().scalar; }
  size_t numbers() const;
  bool is_padded_triple() const {
    return !is_struct && lanes.size() == 3 && bytes == 4 * scalar().bytes;
  }
  bool has_reals() const {
    return std::ranges::any_of(lanes, [](const Lane& lane) { return lane.scalar.is_real(); });
  }

  // Calls `use(lane, zero, at, index)` for each number in an array of `size` bytes, lane by lane.
  // `zero` has the number's C++ type, `at` is its offset, and `index` counts all the numbers.
  template <class Use>
  void for_each_number(size_t size, Use use) const {
    const size_t each = numbers();
    size_t first = 0;
    for (const Lane& lane : lanes) {
      lane.scalar.visit([&](auto zero) {
        for (size_t element = 0, count = size / bytes; element < count; ++element) {
          for (size_t n = 0; n < lane.repeats; ++n)
            use(lane, zero, element * bytes + lane.offset + n * lane.step,
                element * each + first + n);
        }
      });
      first += lane.repeats;
    }
  }

  // "[5].mass", for the lane's number at this offset in an array.
  std::string path_at(const Lane& lane, size_t at) const;
};

// A kernel's own typedefs and structs, by name.
using OwnTypes = std::map<std::string, ElementType, std::less<>>;

// Each scalar and vector type.
std::span<const ElementType> built_in_types();

std::optional<ElementType> find_element_type(std::string_view name, const OwnTypes& own = {});

}  // namespace embers
