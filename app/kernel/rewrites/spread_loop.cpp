// The kernel's last loop becomes a dimension of the launch, with a work-item for each turn.
//
// It is legal if the turns are free and leave no total. The lines before the loop are repeated in
// each new work-item, so they may share no element with it; those that store are left to the first.
#include <bit>

#include "kernel/nest/inequalities.hpp"
#include "kernel/nest/phases.hpp"
#include "kernel/nest/turns.hpp"
#include "kernel/rewrites/rewrite.hpp"

namespace embers {
namespace {

bool line_stores(const Nest& nest, const Line& line) {
  return line.guard == nullptr &&
         std::ranges::any_of(nest.touches_in(*line.statement), &Touch::writes);
}

bool may_be_repeated(const Nest& nest, std::span<const Line> before, LaunchPlan& plan) {
  for (const Line& line : before) {
    const Node& own = line.guard != nullptr ? *line.guard : *line.statement;
    if (!nest.has_only_plain_effects(own) ||
        (line_stores(nest, line) &&
         (own.is(Node::Kind::declarations) || !variables_changed_in(nest, own).empty())))
      return false;
    for (const Touch* one : nest.touches_in(own)) {
      for (const Touch& other : nest.touches) {
        const bool share_a_turn = line_stores(nest, line) && own.holds(*other.node);
        if ((one->writes || other.writes) && !share_a_turn &&
            may_meet(nest, *one, other, *nest.kernel.body(), nullptr, plan))
          return false;
      }
    }
  }
  return true;
}

void write_spread(const Nest& nest, const Outline& outline, const CountedLoop& loop,
                  const Polynomial& base, size_t dimension, Offer& offer) {
  const Source& source = *nest.source;
  const std::string& counter = loop.counter->name;
  const Phases phases(nest, outline, 0, {});
  Edits edits;
  if (dimension == 0) move_dimensions(nest, edits, [](size_t d) { return d + 1; });
  Code code(source, nest.kernel);
  code.line("const {} {} = get_global_id({}){};", spelt_type(source, *loop.counter), counter,
            dimension, base == 0 ? "" : " + " + base.factor_text());
  for (size_t at = 0; at + 1 < outline.lines.size(); ++at) {
    const Line& line = outline.lines[at];
    if (line.statement == loop.counter->parent) {
      code.paste_notes(line.notes);
      for (const Node* other : line.statement->children) {
        if (other != loop.counter) code.line("{} {};", spelt_type(source, *other), other->name);
      }
      continue;
    }
    if (line_stores(nest, line)) code.open("if ({} == {})", counter, base.text());
    phases.write(code, at, edits);
    if (line_stores(nest, line)) code.close();
  }
  code.paste_notes(outline.lines.back().notes);
  code.open("if ({}{})",
            base == loop.first
                ? ""
                : fmt::format("{} >= {} && ", counter, operand_text(source, *loop.start, edits)),
            edits.apply(source.text(), loop.loop->condition().span));
  code.paste_inside(loop.loop->turn(), edits);
  code.close();
  code.paste_notes(outline.last_notes);
  code.finish(offer.edits);
}

// So that its declaration can move to the top.
bool has_own_counter(const Nest& nest, const CountedLoop& loop) {
  const Node& counter = *loop.counter;
  const bool is_plain = loop.loop->holds(counter) ||
                        (counter.is(Node::Kind::variable) &&
                         std::ranges::all_of(counter.parent->children, [](const Node* variable) {
                           return variable->children.empty() && variable->type->is_number();
                         }));
  return is_plain && !spelt_type(*nest.source, counter).empty() &&
         std::ranges::all_of(counter.uses,
                             [&](const Node* use) { return loop.loop->holds(*use); }) &&
         std::ranges::none_of(nest.kernel.all(), [&](const Node& node) {
           return node.name == counter.name && &node != &counter && node.declaration != &counter &&
                  &node < loop.loop;
         });
}

Offers offer_spread_loop(const Subject& subject) {
  const Nest& nest = subject.nest;
  const std::optional<Outline> outline =
      subject.has_free_launch() ? outline_of(nest) : std::nullopt;
  const CountedLoop* loop =
      outline && !outline->lines.empty() ? nest.counted(*outline->lines.back().statement) : nullptr;
  if (!outline || loop == nullptr || loop->stride != 1 || may_jump_out(loop->loop->turn()) ||
      !has_own_counter(nest, *loop) || !Source::is_spelt_out(*loop->start) ||
      !Source::is_spelt_out(loop->loop->condition()) || !nest.is_repeatable(*loop->start) ||
      outline->lines.back().notes.find('#') != std::string::npos)
    return {};
  LaunchPlan plan = nest.plan();
  drop_unused_sides(nest, plan);
  const auto totals = free_turns(nest, *loop, plan);
  const bool starts_alike = nest.is_uniform(loop->first) && !loop->first.has(old_size_symbol(0));
  const Polynomial base = starts_alike ? loop->first : 0;
  Facts known = nest.facts_at(*loop->loop);
  for (const Polynomial& fact : nest.range_facts()) known.push_back(fact);
  if (!totals || !totals->empty() || !nest.assume_apart(plan) || plan.sides.size() > 2 ||
      nest.in_launch(loop->past - base).value_or(0) < 2 ||
      (!starts_alike && !implies(known, loop->first)) ||
      !may_be_repeated(nest, std::span(outline->lines).first(outline->lines.size() - 1), plan))
    return {};

  // The first turn's work-item makes the other stores.
  if (std::ranges::any_of(std::span(outline->lines).first(outline->lines.size() - 1),
                          [&](const Line& line) { return line_stores(nest, line); }))
    plan.assume(loop->past - base - 1);
  const auto touches = nest.touches_in(*loop->loop);
  const bool along_turns = std::ranges::any_of(
      touches, [&](const Touch* touch) { return runs_along(*touch, loop->symbol); });
  const bool along_items = std::ranges::any_of(
      touches, [&](const Touch* touch) { return runs_along(*touch, Nest::id_symbol(0)); });
  if (!along_turns && subject.items() >= subject.enough_items()) return {};
  const bool leads = along_turns || !along_items;
  Offer offer{.at = loop->loop, .plan = plan};
  const int64_t turns = nest.in_launch(loop->past - base).value_or(1);
  const int64_t own_group = std::min<int64_t>(
      leads ? 32 : 8, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(turns))));
  fit_groups(nest, offer.plan, {256 / own_group, 1, 1});
  const size_t dimension = leads ? 0 : plan.sides.size();
  offer.plan.sides.insert(offer.plan.sides.begin() + static_cast<ptrdiff_t>(dimension),
                          {loop->past - base, own_group, 1, true});
  write_spread(nest, *outline, *loop, base, dimension, offer);
  offer.text = fmt::format(
      "Give each turn of the loop over {} a work-item of its own, as no turn needs another.",
      loop->counter->name);
  return {offer};
}

// for (i = get_global_id(0); i < n; i += get_global_size(0)) visits each i once, however many run
// it.
Offers offer_more_items(const Subject& subject) {
  const Nest& nest = subject.nest;
  const std::optional<Outline> outline =
      subject.has_free_launch() ? outline_of(nest) : std::nullopt;
  const CountedLoop* loop =
      outline && !outline->lines.empty() ? nest.counted(*outline->lines.back().statement) : nullptr;
  Offer offer{.plan = nest.plan()};
  if (!outline || loop == nullptr || offer.plan.sides.size() > 1 ||
      loop->first != Polynomial::symbol(Nest::id_symbol(0)) ||
      loop->stride != Polynomial::symbol(old_size_symbol(0)) ||
      loop->past.has(old_size_symbol(0)) ||
      nest.in_launch(loop->past - loop->stride).value_or(0) <= 0 ||
      nest.touches_in(loop->loop->turn()).size() != nest.touches.size() ||
      outline->first_guard() < outline->lines.size())
    return {};
  const auto knows_launch = [&](const Node& node) {
    const Node* variable = node.is(Node::Kind::name) ? node.declaration : nullptr;
    if (node.is(Node::Kind::call))
      return node.callee_name().starts_with("get_") && !node.callee_name().starts_with("get_image");
    if (variable == nullptr || !variable->is(Node::Kind::variable) ||
        !nest.kernel.holds(*variable) || variable == loop->counter || loop->loop->holds(*variable))
      return false;
    const Node* value = nest.definition_of(*variable);
    return value == nullptr || std::ranges::any_of(value->all(), [](const Node& part) {
             return part.is(Node::Kind::call) ||
                    (part.declaration != nullptr && part.declaration->is(Node::Kind::variable));
           });
  };
  const auto totals = free_turns(nest, *loop, offer.plan);
  if (!totals || !totals->empty() || std::ranges::any_of(loop->loop->turn().all(), knows_launch) ||
      !std::ranges::all_of(
          std::span(outline->lines).first(outline->lines.size() - 1),
          [](const Line& line) { return line.statement->is(Node::Kind::declarations); }))
    return {};
  offer.at = loop->loop;
  offer.plan.sides = {{loop->past,
                       std::min<int64_t>(256, static_cast<int64_t>(subject.device.max_local_size)),
                       1, true}};
  offer.text = "Launch a work-item for each turn of the loop, which adapts to the global size.";
  return {offer};
}

}  // namespace

const Rewrite spread_loop{"spread-loop", "a work-item for each turn of a loop",
                          Rewrite::Stage::range, "too-few-items uncoalesced", offer_spread_loop};
const Rewrite more_items{"more-items", "more work-items", Rewrite::Stage::range, "too-few-items",
                         offer_more_items};

}  // namespace embers
