// Which of a source's operators and calls become instructions.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "kernel/probes/plan.hpp"
#include "kernel/source/values.hpp"

namespace embers {
namespace {

std::string operator_of(const Node& node) {
  return node.is(Node::Kind::assignment) ? node.name.substr(0, node.name.size() - 1) : node.name;
}

bool adds_reals(const Node& node) {
  return node.is(Node::Kind::binary, Node::Kind::assignment) && node.type->is_real() &&
         (operator_of(node) == "+" || operator_of(node) == "-");
}

// Compilers step an address along, and do not work it out anew.
bool is_in_index(const Node& node) {
  const Node* user = &node.user();
  while (user->is(Node::Kind::binary, Node::Kind::conversion, Node::Kind::cast) &&
         !user->type->is_pointer)
    user = &user->user();
  return user->is(Node::Kind::subscript) || user->type->is_pointer;
}

// The product that an addition takes in, as one instruction.
const Node* fused_product(const Node& sum) {
  for (const Node* side : sum.children) {
    const Node& product = side->bare();
    if (adds_reals(sum) && product.is(Node::Kind::binary) && product.name == "*" &&
        product.type->bits == side->type->bits && product.type->is_real())
      return &product;
  }
  return nullptr;
}

std::string operation_name(const Node& node) {
  using enum Node::Kind;
  if (node.is(call)) {
    const std::string& function = node.callee_name();
    const bool is_free = node.callee() != nullptr || function.starts_with("get_") ||
                         function.starts_with("vload") || function.starts_with("vstore");
    return is_free ? "" : function;
  }
  if (node.is(conversion, cast)) {
    const bool converts = node.name == "FloatingCast" || node.name == "IntegralToFloating" ||
                          node.name == "FloatingToIntegral";
    return converts ? "convert" : "";
  }
  if (node.is(conditional)) return "select";
  if (node.is(unary)) return node.name == "++" || node.name == "--" ? "step" : "";
  if (!node.is(binary, assignment) || node.name == "=" || node.name == ",") return "";

  std::string sign = operator_of(node);
  if (std::ranges::count(name_list("<", ">", "<=", ">=", "==", "!=", "&&", "||"), sign) > 0)
    return "compare";
  if (sign == "/" || sign == "%") return sign;
  if (node.type->is_pointer || (!node.type->is_real() && is_in_index(node)) ||
      fused_product(node.user()) == &node)
    return "";
  return fused_product(node) != nullptr ? "fma" : sign;
}

}  // namespace

Site site_at(const Node& node, const Source& source) {
  const Place place = source.place_of(node);
  return {.file = place.file, .line = place.line, .node = source.index_of(node)};
}

std::optional<Site> operation_site(const Node& node, const Source& source, Steadiness& steadiness) {
  const std::string name = operation_name(node);
  if (name.empty() || steadiness.is_steady(node)) return std::nullopt;
  Site site = site_at(node, source);
  site.name = name;
  const auto widen = [&](const Type& type) {
    site.width = std::max(site.width, type.width);
    if (site.is_real && !type.is_real()) return;
    site.bits = std::max(site.is_real == type.is_real() ? site.bits : 0, type.bits);
    site.is_real = type.is_real();
  };
  widen(*node.type);
  for (const Node* operand : node.children) widen(*operand->type);
  if (node.children.size() < 2) return site;

  const Node& last = *node.children.back();
  site.by_constant = steadiness.is_steady(last);
  const double power = literal_value(last).value_or(0);
  if (name.starts_with("pow") && power >= 1 && power <= 8 && power == std::floor(power))
    site.whole_power = static_cast<int>(power);
  return site;
}

}  // namespace embers
