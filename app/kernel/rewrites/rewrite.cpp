#include "kernel/rewrites/rewrite.hpp"

#include <fmt/ranges.h>

namespace embers {

std::span<const Rewrite* const> built_in_rewrites() {
  static const std::array all{
      &whole_powers,       &float_constants, &native_functions,   &register_sums,
      &spread_loop,        &more_items,      &swapped_dimensions, &tiles,
      &shared_loops,       &local_atomics,   &other_local_size,   &several_places,
      &padded_tile,        &fast_path,       &vector_loads,       &unrolling,
      &restricted_pointers};
  return all;
}

int64_t Subject::items() const {
  int64_t count = 1;
  for (const LaunchPlan::Side& side : nest.plan().sides)
    count *= nest.in_launch(side.count).value_or(1);
  return count;
}

std::vector<const Node*> Subject::editable_nodes() const {
  std::vector<const Node*> nodes;
  for (const Node* function : reached_from(nest.kernel)) {
    if (!may_edit(*function)) continue;
    for (const Node& node : function->all()) nodes.push_back(&node);
  }
  return nodes;
}

void fit_groups(const Nest& nest, LaunchPlan& plan, std::array<int64_t, 3> wanted) {
  for (size_t d = 0; d < plan.sides.size(); ++d) {
    while (!fit_side(nest, plan, d, wanted.at(d)) && wanted.at(d) > 1) wanted.at(d) /= 2;
  }
}

std::string group_text(const LaunchPlan& plan) {
  std::string text;
  for (const LaunchPlan::Side& side : plan.sides)
    text += fmt::format("{}{}", text.empty() ? "" : "x", side.group);
  return text;
}

int64_t group_items(const LaunchPlan& plan) {
  int64_t items = 1;
  for (const LaunchPlan::Side& side : plan.sides) items *= side.group;
  return items;
}

void require_group(const Nest& nest, Offer& offer) {
  std::array<int64_t, 3> sides{1, 1, 1};
  std::ranges::transform(offer.plan.sides, sides.begin(), &LaunchPlan::Side::group);
  offer.edits.wrap(
      nest.kernel.span,
      fmt::format("__attribute__((reqd_work_group_size({})))\n{}", fmt::join(sides, ", "),
                  indentation_at(*nest.source, nest.kernel.span.begin)),
      "");
}

void move_dimensions(const Nest& nest, Edits& edits, const std::function<size_t(size_t)>& moved) {
  for (const Node& node : nest.kernel.all()) {
    for (const char* function : {"get_global_id", "get_global_size"}) {
      if (const auto d = dimension_asked(node, function); d && moved(*d) != *d)
        edits.replace(node.span, {fmt::format("{}({})", function, moved(*d))});
    }
  }
}

void replace_place(const Nest& nest, Edits& edits, size_t dimension, const std::string& place,
                   int64_t parts) {
  const auto put = [&](const Node& call, const std::string& text) {
    const Node* user = call.parent;
    while (user->is(Node::Kind::conversion)) user = user->parent;
    const bool stands_free = user->is(Node::Kind::variable, Node::Kind::brackets,
                                      Node::Kind::subscript, Node::Kind::assignment) ||
                             (user->is(Node::Kind::binary) && user->name == "+");
    edits.replace(call.span, {stands_free && !call.is_in_argument ? text : "(" + text + ")"});
  };
  for (const Node* call : calls_of(nest, "get_global_id", dimension)) put(*call, place);
  for (const Node* call : calls_of(nest, "get_global_size", dimension))
    put(*call, fmt::format("get_global_size({}) * {}", dimension, parts));
}

bool write_in_parts(const Nest& nest, Code& code, const LaunchPlan& plan, size_t dimension,
                    Edits edits) {
  const Node& body = *nest.kernel.body();
  for (const Node& node : nest.kernel.all()) {
    if (node.is(Node::Kind::parameter) &&
        std::ranges::any_of(node.uses, [](const Node* use) { return may_change(*use); }))
      return false;
    if (node.is(Node::Kind::variable) && node.type->space == Space::constant &&
        !node.type->is_pointer)
      return false;
    if (!node.is(Node::Kind::give_back)) continue;
    for (const Node* around = &node; around != &body; around = around->parent) {
      if (around->is_loop()) return false;
    }
    if (nest.source->text_of(node) != "return") return false;
    edits.replace(node.span, {std::string("continue")});
  }
  const LaunchPlan::Side& side = plan.sides.at(dimension);
  if (side.is_guarded && !calls_of(nest, "get_global_size", dimension).empty()) return false;
  const std::string part = code.new_name("part");
  // Along a row, neighbouring work-items must keep neighbouring places.
  if (side.per_item > 1)
    replace_place(nest, edits, dimension,
                  dimension == 0
                      ? fmt::format("(get_group_id(0) * {} + {}) * {} + get_local_id(0)",
                                    side.per_item, part, side.group)
                      : fmt::format("get_global_id({}) * {} + {}", dimension, side.per_item, part),
                  side.per_item);
  if (side.per_item == 1 && !may_jump_out(body)) {
    code.paste_inside(body, edits);
    return true;
  }
  if (side.per_item > 1 && side.per_item <= 8) code.line("#pragma unroll");
  code.open("for (int {0} = 0; {0} < {1}; {0}++)", part, side.per_item);
  code.paste_inside(body, edits);
  code.close();
  return true;
}

bool runs_along(const Touch& touch, const std::string& symbol) {
  return touch.index && std::abs(touch.index->step_of(symbol).value().value_or(0)) == 1;
}

}  // namespace embers
