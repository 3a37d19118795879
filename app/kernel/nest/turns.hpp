// What one turn of a loop needs of the turns before it.
#pragma once

#include "kernel/nest/nest.hpp"

namespace embers {

// A variable that a loop only adds to, or the like, so that the order of its turns does not matter.
struct Total {
  enum class Way { sum, least, greatest, all_bits, any_bits, odd_bits };

  const Node* variable = nullptr;
  Way way = Way::sum;
  std::string function;  // such as fmin; empty for an operator, or a comparison

  // A statement that takes `part` into `whole`.
  std::string merge(const std::string& whole, const std::string& part) const;
  std::string neutral() const;  // empty where taking a value twice does no harm
};

// The totals of a loop whose turns may run in any order, or at once; empty if they may not. It may
// add assumptions to `plan`.
std::optional<std::vector<Total>> free_turns(const Nest& nest, const CountedLoop& loop,
                                             LaunchPlan& plan);

// Whether no value of the variable goes into a turn of the loop, or out of one.
bool is_private_to(const Nest& nest, const Node& variable, const Node& loop);

// Those that are declared outside `part`, and may change in it.
std::vector<const Node*> variables_changed_in(const Nest& nest, const Node& part);

}  // namespace embers
