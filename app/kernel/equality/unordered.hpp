// Outputs that cannot be compared place by place: lists that atomics fill, and partial results.
#pragma once

#include "kernel/equality/folds.hpp"
#include "kernel/equality/yardstick.hpp"

namespace embers {

// One output of two launches, whose records are `width` elements each.
struct Column {
  const ArgumentSpec* spec;
  size_t width;
  std::string_view right, found;
};

// One buffer may hold many lists, such as the cells of a grid. Places belong to one list if a
// record has been seen to move from one to the other.
class Lists {
 public:
  void join(size_t one, size_t other);
  size_t list_of(size_t place);

 private:
  std::vector<size_t> parents_;
};

// From where to where each record went, if both have the same records in some order; with `lists`,
// within each of those. A record is the n-th of every column.
using Moves = std::vector<std::pair<size_t, size_t>>;
std::optional<Moves> moves_between(std::span<const Column> columns, Tolerance tolerance,
                                   Lists* lists = nullptr);

// The most elements that keep together, where `found` is `right` in another order; else 0.
size_t record_width(Column column, Tolerance tolerance);

// For each lane, the folds under which what two launches wrote over `start` agrees. Empty if the
// reference's is not finite.
std::vector<Folds> agreeing_folds(const ElementType& type, std::string_view start,
                                  std::string_view right, std::string_view found,
                                  Tolerance tolerance);

}  // namespace embers
