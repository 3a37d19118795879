#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "experiments/element_type.hpp"
#include "measure/sweep.hpp"

namespace embers {

// One --arg, as typed: [NAME=]TYPE:VALUE, or buffer:, scratch:, image:, local: or sampler:.
struct ArgumentSpec {
  enum class Kind { value, buffer, image, local, sampler };
  enum class Fill { zero, random, file };

  std::string text;
  std::string name;  // empty if it goes by position
  Kind kind = Kind::value;
  ElementType type;
  std::string value;  // the bytes of a value
  Range extent;       // in elements
  Fill fill = Fill::zero;
  std::filesystem::path file;
  bool compared = true;     // false for scratch, whose content may depend on the local size
  bool per_item = false;    // local memory, for each work-item of a group
  bool normalised = false;  // an 8-bit image that is read as floats
  bool linear = false;      // a sampler's filter
};

// Throws InputError.
ArgumentSpec parse_argument(std::string_view text);

}  // namespace embers
