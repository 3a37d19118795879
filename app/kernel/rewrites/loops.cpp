// Changes that leave the launch alone, and let the compiler do more with a loop.
#include <fmt/ranges.h>

#include "kernel/nest/turns.hpp"
#include "kernel/rewrites/rewrite.hpp"

namespace embers {
namespace {

bool is_innermost(const Node& loop) {
  return std::ranges::count_if(loop.all(), &Node::is_loop) == 1;
}

bool has_hint(const Source& source, const Node& loop) {
  const std::string& text = source.text();
  const size_t line = text.rfind('\n', loop.span.begin);
  return loop.parent->is(Node::Kind::hinted) ||
         text.substr(0, line).substr(text.rfind('\n', line - 1) + 1).find("#pragma") !=
             std::string::npos;
}

bool starts_its_line(const Source& source, const Node& node) {
  return source.text().rfind('\n', node.span.begin) + 1 +
             indentation_at(source, node.span.begin).size() ==
         node.span.begin;
}

Offers offer_unrolling(const Subject& subject) {
  const Nest& nest = subject.nest;
  const Source& source = *nest.source;
  Offers offers;
  for (const int factor : subject.on_cpu() ? std::vector{4} : std::vector{8, 16, 32}) {
    Offer offer{
        std::to_string(factor),
        nullptr,
        fmt::format("Unroll the loop {} times, so that more of its loads are under way at once.",
                    factor),
        {},
        nest.plan()};
    for (const Node& loop : nest.kernel.all()) {
      const CountedLoop* own = loop.is_loop() ? nest.counted(loop) : nullptr;
      if (own == nullptr || !subject.may_edit(nest.kernel) || !is_innermost(loop) ||
          has_hint(source, loop) || !starts_its_line(source, loop) || !Source::is_spelt_out(loop) ||
          !nest.has_only_plain_effects(loop) ||
          nest.in_launch(own->past).value_or(INT32_MAX) <
              factor * nest.in_launch(own->stride).value_or(1))
        continue;
      offer.edits.wrap(
          loop.span,
          fmt::format("#pragma unroll {}\n{}", factor, indentation_at(source, loop.span.begin)),
          "");
      offer.at = offer.at == nullptr ? &loop : offer.at;
    }
    if (offer.at != nullptr) offers.push_back(std::move(offer));
  }
  return offers;
}

Offers offer_restrict(const Subject& subject) {
  const Nest& nest = subject.nest;
  Offer offer{.at = &nest.kernel, .plan = nest.plan()};
  const std::vector<std::string> names = add_restrict(*nest.source, nest.kernel, offer.edits);
  // Another kernel that calls it, or a pointer that cannot be followed, may give it one buffer
  // twice.
  if (names.empty() || !subject.may_edit(nest.kernel) || !nest.kernel.uses.empty() ||
      !nest.assume_apart(offer.plan) || offer.plan.apart.empty())
    return {};
  offer.text =
      "Declare the buffers restrict, so that the compiler may start a load before an earlier store "
      "has ended.";
  return {offer};
}

// A loop of sums over neighbouring elements takes several turns at once, in vectors.
class VectorSums {
 public:
  VectorSums(const Nest& nest, const CountedLoop& loop, int width)
      : nest_(nest), loop_(loop), width_(width) {}

  bool write(const std::vector<Total>& totals, Edits& result) {
    const Source& source = *nest_.source;
    const Node& whole = *loop_.loop;
    Code code(source, nest_.kernel, &whole);
    scalar_ = totals.front().variable->type->scalar;
    std::map<const Node*, std::string> sums;
    for (const Total& total : totals) {
      if (total.way != Total::Way::sum || total.variable->type->number_name() != scalar_)
        return false;
      sums[total.variable] = code.new_name(total.variable->name + std::to_string(width_));
      vectors_.insert(total.variable);
      for (const Node* use : total.variable->uses) {
        if (whole.holds(*use) && !Source::is_spelt_out(*use)) return false;
        edits_.replace(use->span, {sums[total.variable]});
      }
    }
    if (!std::ranges::all_of(statements_of(whole.turn()),
                             [&](const Node* statement) { return widen_statement(*statement); }) ||
        !has_load_)
      return false;

    code.open("");
    for (const auto& [variable, name] : sums) code.line("{}{} {} = 0;", scalar_, width_, name);
    code.line("{}{}", source.text_of(whole[0]), whole[0].is(Node::Kind::declarations) ? "" : ";");
    Edits ahead;
    for (const Node* use : loop_.counter->uses)
      ahead.wrap(use->span, "", fmt::format(" + {}", width_ - 1));
    code.open("for (; {}; {} += {})", ahead.apply(source.text(), whole.condition().span),
              loop_.counter->name, width_);
    code.paste_inside(whole.turn(), edits_);
    code.close();
    for (const auto& [variable, name] : sums) {
      std::vector<std::string> lanes;
      lanes.reserve(static_cast<size_t>(width_));
      for (int lane = 0; lane < width_; ++lane)
        lanes.push_back(fmt::format("{}.s{:x}", name, lane));
      code.line("{} += {};", variable->name, fmt::join(lanes, " + "));
    }
    code.open("for (; {}; {})", source.text_of(whole.condition()), source.text_of(whole[3]));
    code.paste_inside(whole.turn(), {});
    code.finish(result);
    return true;
  }

 private:
  bool widen_statement(const Node& statement) {
    if (statement.is(Node::Kind::assignment))
      return vectors_.contains(statement[0].bare().declaration) && widen(statement[1]) &&
             is_vector(statement[1]);
    if (!statement.is(Node::Kind::declarations) || statement.children.size() != 1) return false;
    const Node& variable = statement[0];
    if (variable.children.empty() || variable.type->number_name() != scalar_ ||
        variable.ends_in_macro != variable[0].ends_in_macro || !widen(variable[0]))
      return false;
    edits_.replace({variable.span.begin, variable.name_at},
                   {fmt::format("const {}{} ", scalar_, width_)});
    vectors_.insert(&variable);
    return true;
  }

  bool is_vector(const Node& expression) const {
    return mentions(expression, *loop_.counter) ||
           std::ranges::any_of(
               vectors_, [&](const Node* variable) { return mentions(expression, *variable); });
  }

  bool widen(const Node& expression) {
    const Node& node = expression.bare();
    if (expression.type->number_name() != scalar_) return false;
    if (!is_vector(node)) return !has_side_effects(node);
    if (node.type->number_name() != scalar_) return false;
    if (node.is(Node::Kind::name)) return node.declaration != loop_.counter;
    if (const auto touches = nest_.touches_in(node); node.is(Node::Kind::subscript)) {
      edits_.wrap(node.span, fmt::format("vload{}(0, &", width_));
      return has_load_ = touches.size() == 1 && touches[0]->node == &node &&
                         touches[0]->index.value_or(0).step_of(loop_.symbol) == 1 &&
                         !nest_.varies_in(touches[0]->index.value_or(0).with(loop_.symbol, 0),
                                          *loop_.loop) &&
                         Source::is_spelt_out(node);
    }
    const bool is_by_lane =
        (node.is(Node::Kind::binary, Node::Kind::unary) && node.name.size() == 1 &&
         std::string_view(node.type->is_real() ? "+-*/" : "+-*").find(node.name[0]) !=
             std::string_view::npos &&
         !node.is_lvalue) ||
        (node.is(Node::Kind::call) && node.callee() == nullptr && node.children.size() == 2 &&
         node.type->is_real() && !node.callee_name().ends_with("length") &&
         !node.callee_name().ends_with("normalize") && node[1].type->is_real());
    return is_by_lane &&
           std::ranges::all_of(node.is(Node::Kind::call) ? node.arguments() : node.children,
                               [&](const Node* child) { return widen(*child); });
  }

  const Nest& nest_;
  const CountedLoop& loop_;
  int width_;
  std::string scalar_;
  std::set<const Node*> vectors_;
  Edits edits_;
  bool has_load_ = false;
};

Offers offer_vector_loads(const Subject& subject) {
  const Nest& nest = subject.nest;
  const int width = subject.on_cpu() ? 8 : 4;
  Offer offer{
      .text = fmt::format("Load {} elements at a time, and keep as many partial sums.", width),
      .plan = nest.plan()};
  for (const Node& loop : nest.kernel.all()) {
    const CountedLoop* own =
        loop.is_loop() && subject.may_edit(nest.kernel) ? nest.counted(loop) : nullptr;
    if (own == nullptr || own->stride != 1 || !is_innermost(loop) || has_hint(*nest.source, loop) ||
        nest.in_launch(own->turns()).value_or(INT32_MAX) < 2 * width ||
        !std::ranges::all_of(loop.children, [](const Node* part) {
          return part->is(Node::Kind::absent) || Source::is_spelt_out(*part);
        }))
      continue;
    LaunchPlan plan = offer.plan;
    const auto totals = free_turns(nest, *own, plan);
    if (!totals || totals->empty() || !VectorSums(nest, *own, width).write(*totals, offer.edits))
      continue;
    offer.plan = plan;
    offer.at = offer.at == nullptr ? &loop : offer.at;
    if (totals->front().variable->type->is_real()) offer.precision = Precision::rounding;
  }
  return offer.at != nullptr ? Offers{offer} : Offers();
}

// Whether the compiler gains by knowing it: it is a divisor, or bounds a short loop.
bool is_worth_knowing(const Nest& nest, const Node& parameter, const Node& use) {
  const Node* user = use.parent;
  while (user->is(Node::Kind::conversion, Node::Kind::brackets)) user = user->parent;
  if (user->is(Node::Kind::binary, Node::Kind::assignment) &&
      (user->name[0] == '/' || user->name[0] == '%') && !user->type->is_real() &&
      (*user)[1].holds(use))
    return true;
  while (user != &nest.kernel && !user->is_loop()) user = user->parent;
  const CountedLoop* loop = user->is_loop() ? nest.counted(*user) : nullptr;
  return loop != nullptr && !user->turn().holds(use) && loop->turns().has(parameter.name) &&
         nest.in_launch(loop->turns()).value_or(INT32_MAX) <= 32;
}

// The statements run as they are, where the arguments' names stand for the values that they have
// anyway.
Offers offer_fast_path(const Subject& subject) {
  const Nest& nest = subject.nest;
  std::vector<const Node*> uses;
  std::vector<std::string> tests;
  std::vector<std::string> constants;
  Edits products;
  for (const Node* parameter : nest.kernel.parameters()) {
    const size_t known = uses.size();
    const std::optional<int64_t> value = nest.in_launch(Polynomial::symbol(parameter->name));
    if (!value || *value < 0 ||
        std::ranges::any_of(parameter->uses, [](const Node* use) { return may_change(*use); }))
      continue;
    std::ranges::copy_if(parameter->uses, std::back_inserter(uses), [&](const Node* use) {
      const Node* user = use;
      while (user->parent->is(Node::Kind::conversion, Node::Kind::brackets)) user = user->parent;
      if (is_power(*user->parent) && user == &(*user->parent)[2])
        return multiply_out(*user->parent, static_cast<double>(*value), products);
      return !parameter->type->is_real() && is_worth_knowing(nest, *parameter, *use);
    });
    if (uses.size() == known) continue;
    tests.push_back(fmt::format("{} == {}", parameter->name, *value));
    if (!parameter->type->is_real())
      constants.push_back(
          fmt::format("const {} {} = {};", parameter->type->scalar, parameter->name, *value));
  }
  if (uses.empty() || !subject.may_edit(nest.kernel)) return {};
  // The least statement that holds them all. A declaration must stay in sight of what follows it.
  const Node* part = uses.front();
  const Node* body = nest.kernel.body();
  while (part != body &&
         !(part->parent->is(Node::Kind::compound) && !part->is(Node::Kind::declarations) &&
           std::ranges::all_of(uses, [&](const Node* use) { return part->holds(*use); })))
    part = part->parent;
  if (!nest.has_only_plain_effects(*part) || !Source::is_spelt_out(*part) ||
      (part != body && has_hint(*nest.source, *part)) ||
      std::ranges::any_of(part->all(), [](const Node& node) {
        return node.is(Node::Kind::label) ||
               (node.is(Node::Kind::variable) && node.type->space == Space::local);
      }))
    return {};
  Code code(*nest.source, nest.kernel, part == body ? nullptr : part);
  for (const bool is_fast : {true, false}) {
    if (is_fast) code.open("if ({})", fmt::join(tests, " && "));
    if (!is_fast) code.open("else");
    for (size_t i = 0; i < constants.size() && is_fast; ++i) code.line("{}", constants[i]);
    if (part == body) code.paste_inside(*part, is_fast ? products : Edits());
    if (part != body) code.paste(code.replaced(), is_fast ? products : Edits());
    code.close();
  }
  Offer offer{"",
              uses.front(),
              fmt::format("Add a path for {}, in which the compiler knows that.",
                          fmt::join(tests, " and ")),
              {},
              nest.plan(),
              products.empty() ? Precision::exact : Precision::rounding};
  code.finish(offer.edits);
  return {offer};
}

}  // namespace

const Rewrite fast_path{"fast-path", "a path for an argument's value", Rewrite::Stage::fast_path,
                        "slow-math", offer_fast_path};
const Rewrite vector_loads{"vector-loads", "vector loads", Rewrite::Stage::loops, "uncoalesced",
                           offer_vector_loads};
const Rewrite unrolling{"unroll", "unrolling", Rewrite::Stage::loops, "", offer_unrolling};
const Rewrite restricted_pointers{"restrict",           "restrict",     Rewrite::Stage::pointers,
                                  "global-accumulator", offer_restrict, true};

}  // namespace embers
