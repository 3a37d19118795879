#include "kernel/source/values.hpp"

#include <algorithm>

#include "kernel/source/accesses.hpp"

namespace embers {
namespace {

bool steps(const Node& node) {
  return node.is(Node::Kind::unary) && (node.name == "++" || node.name == "--");
}

// The outermost member or component that is taken of it.
const Node& part_of(const Node& lvalue) {
  const Node& user = lvalue.user();
  const bool is_part = user.is(Node::Kind::member, Node::Kind::component) ||
                       (user.is(Node::Kind::subscript) && lvalue.type->width > 1);
  return is_part ? part_of(user) : lvalue;
}

bool gives_address_away(const Node& lvalue) {
  const Node& user = part_of(lvalue).user();
  return (user.is(Node::Kind::unary) && user.name == "&") || user.name == "ArrayToPointerDecay";
}

bool is_pure_call(const Node& call) {
  const std::string& name = call.callee_name();
  return call[0].bare().declaration == nullptr && !meets_group(name) &&
         !name.starts_with("sub_group") && name != "printf" &&
         std::ranges::all_of(call.arguments(),
                             [](const Node* argument) { return argument->type->is_number(); });
}

}  // namespace

bool is_written(const Node& lvalue) {
  const Node& part = part_of(lvalue);
  const Node& user = part.user();
  return steps(user) || (user.is(Node::Kind::assignment) && user[0].holds(part));
}

bool escapes(const Node& lvalue) {
  const Node& user = part_of(lvalue).user();
  if (user.name == "ArrayToPointerDecay" && user.user().is(Node::Kind::subscript))
    return escapes(user.user());
  return gives_address_away(lvalue);
}

bool may_change(const Node& lvalue) {
  const Node& user = part_of(lvalue).user();
  if (user.name == "ArrayToPointerDecay" && user.user().is(Node::Kind::subscript))
    return may_change(user.user());
  return is_written(lvalue) || gives_address_away(lvalue);
}

bool has_side_effects(const Node& expression) {
  return std::ranges::any_of(expression.all(), [](const Node& node) {
    return node.is(Node::Kind::assignment, Node::Kind::statements) || steps(node) ||
           (node.is(Node::Kind::call) && !is_pure_call(node));
  });
}

std::optional<double> literal_value(const Node& expression) {
  const Node& node = expression.bare();
  if (node.is(Node::Kind::literal) && !node.name.empty()) return std::atof(node.name.c_str());
  const bool negates = node.is(Node::Kind::unary) && node.name == "-";
  if (!negates && !(node.is(Node::Kind::cast) && node.type->is_real())) return std::nullopt;
  const std::optional<double> inner = literal_value(node[0]);
  return inner && negates ? -*inner : inner;
}

bool Steadiness::is_steady(const Node& expression, const Node* loop) {
  // A variable may be initialised with itself.
  const auto [entry, is_new] = known_.try_emplace({&expression, loop}, false);
  if (is_new) entry->second = work_out(expression, loop);
  return entry->second;
}

bool Steadiness::is_steady_variable(const Node& declaration, const Node* loop) {
  if (declaration.type->is_array || declaration.type->has("volatile") ||
      (declaration.type->space == Space::local && !declaration.type->is_pointer))
    return false;
  const bool is_within = loop == nullptr || loop->holds(declaration);
  for (const Node* use : declaration.uses) {
    if (gives_address_away(*use) || (is_written(*use) && (is_within || loop->holds(*use))))
      return false;
  }
  return !is_within || (declaration.is(Node::Kind::variable) && !declaration.children.empty() &&
                        is_steady(declaration[0], loop));
}

bool Steadiness::work_out(const Node& node, const Node* loop) {
  using enum Node::Kind;
  if (node.is(literal, unevaluated, enumerator)) return true;
  if (node.is(variable, parameter)) return is_steady_variable(node, loop);
  if (node.is(name)) return node.declaration == nullptr || is_steady(*node.declaration, loop);
  if (node.is(call) &&
      (!is_pure_call(node) || (loop == nullptr && node.callee_name().starts_with("get_"))))
    return false;
  const bool is_in_memory = (node.is(unary) && node.name == "*") || node.is(subscript) ||
                            (node.is(member, component) && node[0].type->is_pointer);
  return !is_in_memory && !steps(node) &&
         node.is(brackets, member, component, unary, binary, conditional, conversion, cast, as_type,
                 list, call) &&
         std::ranges::all_of(node.children,
                             [&](const Node* child) { return is_steady(*child, loop); });
}

bool Steadiness::stays_in_place(const Node& lvalue, const Node& loop) {
  return !steps(lvalue) && std::ranges::all_of(lvalue.children, [&](const Node* child) {
    const Node& inner = child->name == "ArrayToPointerDecay" ? (*child)[0] : *child;
    return inner.is_lvalue ? stays_in_place(inner, loop) : is_steady(inner, &loop);
  });
}

}  // namespace embers
