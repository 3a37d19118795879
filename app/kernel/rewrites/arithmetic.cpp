// Cheaper forms of single expressions.
#include <fmt/ranges.h>

#include <cmath>

#include "kernel/counting/prices.hpp"
#include "kernel/rewrites/rewrite.hpp"

namespace embers {
namespace {

bool calls_built_in(const Node& node) {
  return node.is(Node::Kind::call) && node[0].bare().declaration == nullptr;
}

Offers if_edited(Offer offer, const Subject& subject, std::string text, Precision precision) {
  if (offer.edits.empty()) return {};
  std::tie(offer.text, offer.plan, offer.precision) =
      std::tuple(std::move(text), subject.nest.plan(), precision);
  return {offer};
}

Offers offer_whole_powers(const Subject& subject) {
  Offer offer;
  for (const Node* node : subject.editable_nodes()) {
    if (!is_power(*node) || (*node)[2].ends_in_macro ||
        !multiply_out(*node, literal_value((*node)[2]).value_or(0), offer.edits))
      continue;
    offer.at = offer.at == nullptr ? node : offer.at;
  }
  return if_edited(offer, subject, "Multiply in place of pow() with a small whole power.",
                   Precision::rounding);
}

// The literals of an expression that is double only because they are; false if anything else makes
// it so.
bool add_double_literals(const Node& node, std::vector<const Node*>& literals) {
  using enum Node::Kind;
  if (node.type->scalar != "double") return true;
  if (node.is(literal)) {
    const double size = std::abs(literal_value(node).value_or(0));
    literals.push_back(&node);
    // A float beside a large term keeps none of its own digits.
    const Node& user = node.user().is(unary) ? node.user().user() : node.user();
    const bool is_term = user.name.starts_with('+') || user.name.starts_with('-');
    return Source::is_spelt_out(node) &&
           (size == 0 || (size > 1e-30 && size < (is_term ? 1024 : 1e30)));
  }
  // A whole number may have more digits than a float.
  if (node.is(conversion))
    return node.name == "FloatingCast" ||
           (node.name == "IntegralToFloating" && node[0].type->bits <= 32);
  // These turn a difference in rounding into a jump.
  const bool is_smooth_call =
      calls_built_in(node) &&
      std::ranges::count(
          name_list("floor", "ceil", "trunc", "round", "rint", "fmod", "remainder", "step", "sign"),
          node.callee_name()) == 0;
  return (node.is(brackets, unary, binary) || is_smooth_call) && !node.is_lvalue &&
         std::ranges::all_of(node.children, [&](const Node* child) {
           return add_double_literals(*child, literals);
         });
}

Offers offer_float_constants(const Subject& subject) {
  const Source& source = *subject.nest.source;
  Offer offer;
  for (const Node* node : subject.editable_nodes()) {
    // Only what is rounded to a float anyway.
    const bool is_narrowed =
        node->is(Node::Kind::conversion, Node::Kind::cast) && node->type->scalar == "float";
    const bool is_taken_in =
        node->is(Node::Kind::assignment) && node->name != "=" && node->type->scalar == "float";
    const Node* value = is_narrowed || is_taken_in ? node->children.back() : nullptr;
    std::vector<const Node*> literals;
    if (value == nullptr || (is_narrowed && literal_value(*value)) ||
        !add_double_literals(*value, literals))
      continue;
    for (const Node* literal : literals) {
      const bool takes_suffix = !literal->ends_in_macro &&
                                source.text_of(*literal).find_first_of("xXlL") == std::string::npos;
      offer.edits.wrap(literal->span, takes_suffix ? "" : "(float)", takes_suffix ? "f" : "");
      offer.at = offer.at == nullptr ? literal : offer.at;
    }
  }
  return if_edited(offer, subject,
                   "Write the constants as floats, so that a result which is a float is not worked "
                   "out in doubles.",
                   Precision::rounding);
}

Offers offer_native_functions(const Subject& subject) {
  Offer offer;
  std::set<std::string> replaced;
  for (const Node* node : subject.editable_nodes()) {
    const CostlyFunction* function = calls_built_in(*node) && node->type->scalar == "float"
                                         ? find_costly(node->callee_name())
                                         : nullptr;
    // native_powr takes no negative base.
    if (function == nullptr || function->native.empty() || function->name == "pow" ||
        function->name == "pown" || !Source::is_spelt_out((*node)[0]))
      continue;
    offer.edits.replace((*node)[0].span, {std::string(function->native)});
    offer.at = offer.at == nullptr ? node : offer.at;
    replaced.emplace(function->name);
  }
  return if_edited(
      offer, subject,
      fmt::format("Use the hardware's approximations of {}.", fmt::join(replaced, ", ")),
      Precision::lossy);
}

}  // namespace

bool is_power(const Node& node) {
  return calls_built_in(node) && (node.callee_name() == "pow" || node.callee_name() == "pown");
}

bool multiply_out(const Node& power_call, double power, Edits& edits) {
  using enum Node::Kind;
  const Node& base = power_call[1];
  if (power != std::floor(power) || power < 1 || power > 4 || has_side_effects(base) ||
      !Source::is_spelt_out(power_call) || !Source::is_spelt_out(base) ||
      base.bare().type->number_name() != power_call.type->number_name())
    return false;
  const bool is_simple = base.bare().is(name, subscript, member, component) || base.is(brackets);
  const bool stands_free =
      !power_call.is_in_argument &&
      (power_call.parent->is(variable, assignment, Node::Kind::call, give_back, brackets) ||
       (power_call.parent->is(binary) &&
        (power_call.parent->name == "+" || power_call.parent->name == "-")));
  std::vector<Edits::Piece> pieces{std::string(stands_free ? "" : "(")};
  for (int factor = 0; factor < power; ++factor)
    pieces.insert(pieces.end(), {std::string(factor > 0 ? " * " : "") + (is_simple ? "" : "("),
                                 base.span, std::string(is_simple ? "" : ")")});
  pieces.emplace_back(stands_free ? "" : ")");
  edits.replace(power_call.span, pieces);
  return true;
}

const Rewrite whole_powers{"whole-powers", "products for small powers", Rewrite::Stage::powers,
                           "slow-math",    offer_whole_powers,          true};
const Rewrite float_constants{"float-constants", "float constants",     Rewrite::Stage::constants,
                              "double",          offer_float_constants, true};
const Rewrite native_functions{
    "native-functions", "the native_ functions", Rewrite::Stage::approximations,
    "slow-math",        offer_native_functions,  true};

}  // namespace embers
