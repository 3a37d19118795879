// NumPy's .npy files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace embers {

struct NpyArray {
  std::string type;  // such as "<f4"; empty for records
  std::vector<uint64_t> shape;
  std::string_view data;
};

bool is_npy(std::string_view bytes);

// The data is a part of `bytes`. Throws InputError.
NpyArray parse_npy(std::string_view bytes);

// What goes before the data.
std::string npy_header(const NpyArray& array);

}  // namespace embers
