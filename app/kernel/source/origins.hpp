#pragma once

#include "kernel/source/syntax.hpp"

namespace embers {

// Which of a kernel's arguments, or which variables, each pointer may lead into. It holds for every
// way through the code at once.
class Origins {
 public:
  // Declarations, with a null for an origin that cannot be told.
  using Set = std::set<const Node*>;

  explicit Origins(const Node& kernel);

  Set of_pointer(const Node& value) const;  // or of an image
  Set of_object(const Node& lvalue) const;

 private:
  const Node* holder_of(const Node& lvalue) const;
  Set held_by(const Node* holder) const;
  Set of_operands(const Node& node) const;
  bool pass(const Node& value, const Node* holder);
  bool follow(const Node& node, const Node& owner);

  // By variable, or by the function that returns them. Null stands for all other memory.
  std::map<const Node*, Set> held_;
  std::set<const Node*> aliased_;  // pointers whose own address is taken
};

}  // namespace embers
