#include "kernel/nest/turns.hpp"

#include <fmt/format.h>

#include "kernel/nest/inequalities.hpp"

namespace embers {
namespace {

using Way = Total::Way;

bool is_statement(const Node& node) {
  const Node& whole = *node.parent;
  return whole.is(Node::Kind::compound) || (whole.is(Node::Kind::if_else) && &node != &whole[0]) ||
         (whole.is_loop() && &node == &whole.turn());
}

bool are_alike(const Node& one, const Node& other) {
  const auto parts = [](const Node& node) {
    std::vector<std::tuple<Node::Kind, std::string, const Node*, std::string>> list;
    for (const Node& part : node.all()) {
      if (!part.is(Node::Kind::brackets, Node::Kind::conversion))
        list.emplace_back(part.kind, part.name, part.declaration, part.type->plain);
    }
    return list;
  };
  // The syntax does not tell which component is taken.
  return parts(one) == parts(other) && !has_side_effects(one) &&
         std::ranges::none_of(one.all(),
                              [](const Node& part) { return part.is(Node::Kind::component); });
}

// s + a - b, or fma(a, b, s)
bool adds_to(const Node& expression, const Node& variable) {
  const Node& node = expression.bare();
  if (names(node, variable)) return true;
  if (node.type->is_real() != variable.type->is_real()) return false;
  if (node.is(Node::Kind::call))
    return node.callee() == nullptr &&
           (node.callee_name() == "fma" || node.callee_name() == "mad") &&
           adds_to(node[3], variable);
  return node.is(Node::Kind::binary) &&
         (((node.name == "+" || node.name == "-") && adds_to(node[0], variable)) ||
          (node.name == "+" && adds_to(node[1], variable)));
}

// Of `test`, which must hold for `value` to replace the variable.
std::optional<Total> compared(const Node& test, const Node& value, const Node& variable,
                              bool is_true) {
  const Node& node = test.bare();
  // A test that NaN passes would make the order matter.
  if (!node.is(Node::Kind::binary) || (node.name[0] != '<' && node.name[0] != '>') ||
      node.name == "<<" || node.name == ">>" || (!is_true && variable.type->is_real()) ||
      variable.type->width > 1 || value.bare().type->scalar != variable.type->scalar)
    return std::nullopt;
  const bool is_left = names(node[0], variable);
  if (!names(node[is_left ? 0 : 1], variable) || !are_alike(node[is_left ? 1 : 0], value))
    return std::nullopt;
  return Total{&variable,
               ((node.name[0] == '<') == is_left) == is_true ? Way::greatest : Way::least};
}

// With how many times the statement should name the variable.
std::pair<std::optional<Total>, size_t> update_of(const Node& statement, const Node& variable) {
  if (statement.is(Node::Kind::if_else)) {
    const Node& change = *statements_of(statement[1]).at(0);
    return {compared(statement[0], change[1], variable, true), 2};
  }
  if (statement.is(Node::Kind::unary)) return {Total{&variable}, 1};
  // A whole number would be rounded in each turn.
  if (statement[1].type->is_real() && !variable.type->is_real()) return {};
  for (const auto& [name, way] : {std::pair("+=", Way::sum),
                                  {"-=", Way::sum},
                                  {"&=", Way::all_bits},
                                  {"|=", Way::any_bits},
                                  {"^=", Way::odd_bits}}) {
    if (statement.name == name) return {Total{&variable, way}, 1};
  }
  const Node& value = statement[1].bare();
  if (statement.name != "=") return {};
  if (adds_to(value, variable)) return {Total{&variable}, 2};
  if (value.is(Node::Kind::conditional) && (names(value[1], variable) || names(value[2], variable)))
    return {compared(value[0], value[names(value[2], variable) ? 1 : 2], variable,
                     names(value[2], variable)),
            3};
  if (!value.is(Node::Kind::call) || value.callee() != nullptr || value.children.size() != 3 ||
      value.type->scalar != variable.type->scalar ||
      !(names(value[1], variable) || names(value[2], variable)))
    return {};
  const std::string& function = value.callee_name();
  if (function == "min" || function == "fmin") return {Total{&variable, Way::least, function}, 2};
  if (function == "max" || function == "fmax")
    return {Total{&variable, Way::greatest, function}, 2};
  return {};
}

std::optional<Total> total_of(const Node& variable, const Node& loop) {
  if (!variable.type->is_number() || variable.type->scalar == "half") return std::nullopt;
  const auto uses_in = [&](const Node& part) {
    return std::ranges::count_if(variable.uses, [&](const Node* use) { return part.holds(*use); });
  };
  std::optional<Total> total;
  ptrdiff_t explained = 0;
  for (const Node* use : variable.uses) {
    if (!loop.holds(*use) || !may_change(*use)) continue;
    const Node* statement = &use->user();
    if (!statement->is(Node::Kind::assignment, Node::Kind::unary) || statement->name == "&" ||
        !is_statement(*statement))
      return std::nullopt;
    const Node* around =
        statement->parent->is(Node::Kind::compound) && statement->parent->children.size() == 1
            ? statement->parent->parent
            : statement->parent;
    if (statement->name == "=" && around->is(Node::Kind::if_else) && around->children.size() == 2 &&
        mentions((*around)[0], variable))
      statement = around;
    const auto [own, count] = update_of(*statement, variable);
    if (!own || uses_in(*statement) != static_cast<ptrdiff_t>(count) ||
        (total && (total->way != own->way || total->function != own->function)))
      return std::nullopt;
    total = own;
    explained += uses_in(*statement);
  }
  return explained == uses_in(loop) ? total : std::nullopt;
}

}  // namespace

std::string Total::merge(const std::string& whole, const std::string& part) const {
  if (!function.empty()) return fmt::format("{0} = {1}({0}, {2});", whole, function, part);
  if (way == Way::least || way == Way::greatest)
    return fmt::format("if ({1} {2} {0}) {0} = {1};", whole, part, way == Way::least ? '<' : '>');
  return fmt::format(
      "{} {}= {};", whole,
      way == Way::sum ? '+' : (way == Way::all_bits ? '&' : (way == Way::any_bits ? '|' : '^')),
      part);
}

std::string Total::neutral() const { return way == Way::sum || way == Way::odd_bits ? "0" : ""; }

std::vector<const Node*> variables_changed_in(const Nest& nest, const Node& part) {
  std::vector<const Node*> changed;
  for (const Node& variable : nest.kernel.all()) {
    if (!variable.is(Node::Kind::variable, Node::Kind::parameter) || part.holds(variable) ||
        variable.type->space == Space::local)
      continue;
    // Once its address is taken, any pointer may reach it.
    if (std::ranges::any_of(variable.uses, [&](const Node* use) {
          return (part.holds(*use) && may_change(*use)) || (escapes(*use) && use < &part);
        }))
      changed.push_back(&variable);
  }
  return changed;
}

bool is_private_to(const Nest& nest, const Node& variable, const Node& loop) {
  if (loop.holds(variable)) return true;
  const Node* outermost = &loop;
  for (const Node* part = &loop; part != &nest.kernel; part = part->parent)
    outermost = part->is_loop() ? part : outermost;
  const CountedLoop* own = nest.counted(loop);
  return std::ranges::all_of(variable.uses, [&](const Node* use) {
    if (escapes(*use)) return false;
    if (loop.holds(*use))
      return (own != nullptr && own->counter == &variable) ||
             (loop.turn().holds(*use) && Nest::is_set_before(*use, loop.turn()));
    if (use < outermost) return true;
    // It must be set again in a statement that the loop is not a part of.
    const Node* statement = use;
    while (!statement->parent->holds(loop)) statement = statement->parent;
    return Nest::is_set_before(*use, *statement);
  });
}

std::optional<std::vector<Total>> free_turns(const Nest& nest, const CountedLoop& loop,
                                             LaunchPlan& plan) {
  const Node& whole = *loop.loop;
  LaunchPlan trial = plan;
  const bool ends_early =
      may_jump_out(whole) || std::ranges::any_of(whole.all(), [&](const Node& node) {
        const Node* target = &node;
        while (node.is(Node::Kind::leave) && !target->is_loop() && !target->is(Node::Kind::choice))
          target = target->parent;
        return node.is(Node::Kind::leave) && target == &whole;
      });
  if (ends_early || !nest.has_only_plain_effects(whole) ||
      !is_private_to(nest, *loop.counter, whole) ||
      (std::ranges::any_of(nest.touches_in(whole), &Touch::writes) && !nest.assume_apart(trial)))
    return std::nullopt;
  std::vector<Total> totals;
  for (const Node* variable : variables_changed_in(nest, whole)) {
    if (is_private_to(nest, *variable, whole)) continue;
    const std::optional<Total> total = total_of(*variable, whole);
    if (!total ||
        std::ranges::any_of(variable->uses, [](const Node* use) { return escapes(*use); }))
      return std::nullopt;
    totals.push_back(*total);
  }
  const std::vector<const Touch*> touches = nest.touches_in(whole);
  for (const Touch* one : touches) {
    for (const Touch* other : touches) {
      if (one->writes && may_meet(nest, *one, *other, whole, &loop, trial)) return std::nullopt;
    }
  }
  plan = trial;
  return totals;
}

}  // namespace embers
