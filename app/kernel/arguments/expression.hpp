// Sizes and restrictions that depend on -D and --tune: whole numbers, with C's operators.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/range.hpp"

namespace embers {

using Names = std::map<std::string, int64_t, std::less<>>;

// These throw InputError.
int64_t evaluate(std::string_view text, const Names& names);
uint64_t evaluate_count(std::string_view text, const Names& names, uint64_t min, uint64_t max);

// X, XxY or XxYxZ, each at least `min`.
std::vector<size_t> evaluate_sides(std::string_view text, const Names& names, size_t min);
Range evaluate_range(std::string_view text, const Names& names);

// Whether it is more than a number as people type one.
bool is_expression(std::string_view text);

}  // namespace embers
