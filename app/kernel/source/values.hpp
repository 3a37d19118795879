// What can be told of an expression's value without running it.
#pragma once

#include <optional>

#include "kernel/source/syntax.hpp"

namespace embers {

// Whether this lvalue, or a part of it, is assigned to where it stands.
bool is_written(const Node& lvalue);
// These two follow an array to its element. One that escapes has its address taken.
bool escapes(const Node& lvalue);
bool may_change(const Node& lvalue);
bool has_side_effects(const Node& expression);
// With a sign, brackets or a cast.
std::optional<double> literal_value(const Node& expression);

class Steadiness {
 public:
  // Whether it has one value in every turn of the loop; with no loop, when compiling.
  bool is_steady(const Node& expression, const Node* loop = nullptr);
  // The same for an lvalue's address.
  bool stays_in_place(const Node& lvalue, const Node& loop);

 private:
  bool is_steady_variable(const Node& declaration, const Node* loop);
  bool work_out(const Node& node, const Node* loop);

  std::map<std::pair<const Node*, const Node*>, bool> known_;
};

}  // namespace embers
