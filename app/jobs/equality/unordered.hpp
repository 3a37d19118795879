// Outputs that cannot be compared place by place: lists that atomics fill, and partial results.
#pragma once

#include "jobs/equality/folds.hpp"
#include "jobs/equality/yardstick.hpp"

namespace embers {

// One output of two launches, whose records are `width` elements each.
struct Column {
  const ArgumentSpec* spec;
  size_t width;
  std::string_view right, found;
};

// Whether both have the same records in some order. A record is the n-th of every column.
bool same_as_sets(std::span<const Column> columns, Tolerance tolerance);

// The most elements that keep together, where `found` is `right` in another order; else 0.
size_t record_width(Column column, Tolerance tolerance);

// For each lane, the folds under which what two launches wrote over `start` agrees. Empty if the
// reference's is not finite.
std::vector<Folds> agreeing_folds(const ElementType& type, std::string_view start,
                                  std::string_view right, std::string_view found,
                                  Tolerance tolerance);

}  // namespace embers
