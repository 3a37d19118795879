// NumPy's .npy files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace embers {

// A run of like numbers within one item of an array.
struct NpyField {
  std::string name;  // such as ".mass"; empty unless the items are records
  std::string type;  // such as "<f4"; a complex number is two of its parts
  uint64_t offset = 0;
  uint64_t bytes = 0;  // of one number
  uint64_t count = 1;
};

struct NpyArray {
  std::string type;  // such as "<f4"; empty for records
  std::vector<uint64_t> shape;
  std::string_view data;
  std::vector<NpyField> fields;  // by offset, and without padding
  uint64_t item_bytes = 0;
};

bool is_npy(std::string_view bytes);

// The data is a part of `bytes`. Throws InputError, also if that is not the size that its shape
// needs.
NpyArray parse_npy(std::string_view bytes);

// What goes before the data.
std::string npy_header(const NpyArray& array);

}  // namespace embers
