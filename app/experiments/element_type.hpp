#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace embers {

// One of OpenCL C's number or vector types, such as float4.
struct ElementType {
  enum class Kind { signed_whole, unsigned_whole, real };
  std::string_view scalar;
  Kind kind = Kind::real;
  size_t scalar_bytes = 4;
  size_t lanes = 1;

  std::string name() const {
    return std::string(scalar) + (lanes > 1 ? std::to_string(lanes) : "");
  }
  size_t bytes() const { return scalar_bytes * (lanes == 3 ? 4 : lanes); }

  // Of one lane. `parse` throws InputError.
  void parse(std::string_view text, char* to) const;
  double value_at(const char* from) const;

  // The same each time: reals in [0, 1), whole numbers below `bound` and the type's own limit.
  std::string random_bytes(size_t size, uint64_t bound, uint32_t seed) const;
};

// Empty for a struct, a typedef or anything else.
std::optional<ElementType> find_element_type(std::string_view name);

}  // namespace embers
