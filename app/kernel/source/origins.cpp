#include "kernel/source/origins.hpp"

#include <algorithm>
#include <utility>

namespace embers {
namespace {

bool points(const Node& node) {
  return node.type->is_pointer || (node.type->has("image") && node.type->has("_t"));
}

}  // namespace

Origins::Origins(const Node& kernel) {
  std::vector<const Node*> functions = reached_from(kernel);
  std::ranges::reverse(functions);  // pointers mostly go from a caller to its callee
  for (const Node* function : functions) {
    for (const Node& node : function->all()) {
      if (node.is(Node::Kind::unary) && node.name == "&" && node[0].type->is_pointer)
        aliased_.insert(node[0].bare().declaration);
    }
  }
  for (const Node* parameter : kernel.parameters()) {
    if (points(*parameter)) held_[holder_of(*parameter)].insert(parameter);
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Node* function : functions) {
      for (const Node& node : function->all()) has_grown |= follow(node, *function);
    }
  }
}

const Node* Origins::holder_of(const Node& lvalue) const {
  const Node& node = lvalue.bare();
  const Node* variable = node.is(Node::Kind::name, Node::Kind::member) ? node.declaration : &node;
  return variable != nullptr &&
                 variable->is(Node::Kind::variable, Node::Kind::parameter, Node::Kind::field) &&
                 !aliased_.contains(variable)
             ? variable
             : nullptr;
}

Origins::Set Origins::held_by(const Node* holder) const {
  Set held = held_.contains(holder) ? held_.at(holder) : Set();
  if (holder != nullptr && holder->is(Node::Kind::field))
    held.merge(held_by(nullptr));  // from a list of values
  return held;
}

bool Origins::pass(const Node& value, const Node* holder) {
  if (!points(value)) return false;
  const size_t before = held_[holder].size();
  held_[holder].merge(of_pointer(value));
  return held_[holder].size() > before;
}

bool Origins::follow(const Node& node, const Node& owner) {
  using enum Node::Kind;
  if (node.children.empty()) return false;
  if (node.is(variable)) return pass(node[0], holder_of(node));
  if (node.is(assignment)) return pass(node[1], holder_of(node[0]));
  if (node.is(give_back)) return pass(node[0], &owner);
  bool has_grown = false;
  if (node.is(list)) {
    for (const Node* child : node.children) has_grown |= pass(*child, nullptr);
  }
  if (node.is(call) && node.callee() != nullptr) {
    const std::vector<const Node*> parameters = node.callee()->parameters();
    for (size_t i = 0; i < std::min(parameters.size(), node.arguments().size()); ++i)
      has_grown |= pass(node[i + 1], holder_of(*parameters[i]));
  }
  return has_grown;
}

Origins::Set Origins::of_operands(const Node& node) const {
  Set all;
  for (const Node* child :
       node.is(Node::Kind::call, Node::Kind::conditional) ? node.arguments() : node.children) {
    if (points(*child)) all.merge(of_pointer(*child));
  }
  return all;
}

Origins::Set Origins::of_pointer(const Node& value) const {
  using enum Node::Kind;
  if (value.is_lvalue) return held_by(holder_of(value));
  if (value.name == "ArrayToPointerDecay" || (value.is(unary) && value.name == "&"))
    return of_object(value[0]);
  if (value.name == "IntegralToPointer") {
    Set all;
    for (const Node& inner : value.all()) {
      if (inner.name == "PointerToIntegral") all.merge(of_pointer(inner[0]));
    }
    return all.empty() ? Set{nullptr} : all;
  }
  if (value.is(binary, assignment) && (value.name == "," || value.name == "="))
    return of_pointer(value[1]);
  if (value.is(statements) && !value[0].children.empty())
    return of_pointer(*value[0].children.back());
  if (value.is(call) && value.callee() != nullptr) return held_by(value.callee());
  const bool is_known =
      value.is(brackets, conversion, cast, unary, binary, assignment, conditional) ||
      (value.is(call) && value[0].bare().declaration == nullptr) || value.span == TextSpan();
  return is_known ? of_operands(value) : Set{nullptr};
}

Origins::Set Origins::of_object(const Node& lvalue) const {
  using enum Node::Kind;
  if (lvalue.is(name)) return {lvalue.type->is_pointer ? nullptr : lvalue.declaration};
  if (!lvalue.is(brackets, member, component, subscript, unary)) return {nullptr};
  if (lvalue[0].is_lvalue) return of_object(lvalue[0]);
  return lvalue[0].type->is_pointer || lvalue.is(subscript) ? of_operands(lvalue) : Set{nullptr};
}

}  // namespace embers
