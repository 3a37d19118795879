// An element of global memory that every turn of a loop changes is kept in a variable.
//
// It is legal if no other access in those statements can be to that element. No other work-item may
// touch it, as that would be a race, for there is no barrier or atomic among them.
#include <fmt/ranges.h>

#include "kernel/nest/inequalities.hpp"
#include "kernel/rewrites/rewrite.hpp"

namespace embers {
namespace {

struct KeptElement {
  const Touch* store;
  const Node* loop;
  std::vector<const Node*> statements;  // from the first that touches it to the last
  std::vector<const Touch*> uses;
  bool needs_a_turn = false;  // only the loop writes it, and that may have no turns
};

bool is_same_element(const Touch& one, const Touch& other) {
  const bool are_members = one.node->is(Node::Kind::member) && other.node->is(Node::Kind::member);
  return one.buffer == other.buffer && one.index && one.index == other.index &&
         (are_members ? one.node->declaration == other.node->declaration
                      : one.is_whole && other.is_whole);
}

bool is_element_of_its_own(const Touch& touch) {
  const Node& node = *touch.node;
  return touch.is_whole ||
         (node.is(Node::Kind::member) && node[0].bare().is(Node::Kind::subscript) &&
          node.type->is_number() && !node.user().is(Node::Kind::component, Node::Kind::subscript));
}

// Whether it is made whenever `statement` runs, but for counted loops of no turns, which are added
// to `loops`.
bool is_always_made(const Nest& nest, const Node& access, const Node& statement,
                    std::vector<const CountedLoop*>& loops) {
  for (const Node* part = &access; part != &statement; part = part->parent) {
    const Node& whole = *part->parent;
    if (whole.is_loop() && nest.counted(whole) != nullptr && part == &whole.turn()) {
      loops.push_back(nest.counted(whole));
    } else if (!whole.is(Node::Kind::compound, Node::Kind::assignment, Node::Kind::brackets,
                         Node::Kind::unary)) {
      return false;
    }
  }
  return true;
}

bool may_hold(const Nest& nest, const Touch& store, const Node& loop, const Node& statement,
              LaunchPlan& plan) {
  // The variable stands for the element even where the conditions around the store do not hold.
  Touch held = store;
  held.node = &loop;
  if (may_jump_out(statement) || !nest.has_only_plain_effects(statement) ||
      statement.is(Node::Kind::label) || !Source::is_spelt_out(statement))
    return false;
  // The element's own text must mean the same before the statement.
  for (const Node& node : store.node->all()) {
    const Node* variable = node.is(Node::Kind::name) ? node.declaration : nullptr;
    if (variable != nullptr &&
        (statement.holds(*variable) || std::ranges::any_of(variable->uses, [&](const Node* use) {
           return statement.holds(*use) && may_change(*use);
         })))
      return false;
  }
  return std::ranges::all_of(nest.touches_in(statement), [&](const Touch* other) {
    if (is_same_element(store, *other)) return Source::is_spelt_out(*other->node);
    const bool are_members =
        store.node->is(Node::Kind::member) && other->node->is(Node::Kind::member) &&
        is_element_of_its_own(*other) && store.node->declaration != other->node->declaration &&
        !nest.source->text_of(*store.node->declaration->parent).starts_with("union");
    return are_members || !may_meet(nest, held, *other, statement, nullptr, plan);
  });
}

std::optional<KeptElement> keep_across(const Nest& nest, const Touch& store, const Node& loop,
                                       LaunchPlan& plan) {
  if (nest.varies_in(store.index.value_or(0), loop) || !may_hold(nest, store, loop, loop, plan))
    return std::nullopt;
  const std::vector<const Node*> around =
      loop.parent->is(Node::Kind::compound) ? loop.parent->children : std::vector{&loop};
  const auto touches_it = [&](const Node* statement) {
    return std::ranges::any_of(nest.touches_in(*statement),
                               [&](const Touch* other) { return is_same_element(store, *other); });
  };
  const auto fits = [&](const Node* statement) {
    LaunchPlan trial = plan;
    return may_hold(nest, store, loop, *statement, trial) && trial.conditions == plan.conditions;
  };
  auto first = std::ranges::find(around, &loop);
  auto last = first;
  for (auto earlier = first; earlier != around.begin() && fits(*--earlier);)
    first = touches_it(*earlier) ? earlier : first;
  for (auto later = last; ++later != around.end() && fits(*later);)
    last = touches_it(*later) ? later : last;

  KeptElement kept{&store, &loop, {first, last + 1}};
  std::vector<const CountedLoop*> loops;
  bool is_written_anyway = false;
  for (const Node* statement : kept.statements) {
    for (const Touch* use : nest.touches_in(*statement)) {
      if (!is_same_element(store, *use)) continue;
      kept.uses.push_back(use);
      is_written_anyway |=
          use->writes && is_always_made(nest, *use->node, *statement, loops) && loops.empty();
      loops.clear();
    }
  }
  // Else the new load and store might be the only ones, and out of range, or a race.
  if (is_written_anyway) return kept;
  if (!is_always_made(nest, *store.node, loop, loops) ||
      std::ranges::any_of(loop.all(), [](const Node& node) {
        return node.is(Node::Kind::leave, Node::Kind::next_turn);
      }))
    return std::nullopt;
  for (const CountedLoop* inner : loops) {
    const Polynomial spare = inner->turns() - 1;
    if (nest.in_launch(spare).value_or(-1) >= 0) {
      if (!spare.value()) plan.assume(spare);
    } else if (inner->loop == &loop && kept.statements.size() == 1 &&
               Source::is_spelt_out(*inner->start) && Source::is_spelt_out(loop.condition())) {
      kept.needs_a_turn = true;
    } else {
      return std::nullopt;
    }
  }
  return kept;
}

// The loop's own test, for its first turn.
std::string first_test(const Nest& nest, const Node& loop) {
  const CountedLoop& own = *nest.counted(loop);
  Edits edits;
  for (const Node* use : own.counter->uses)
    edits.replace(use->span, {operand_text(*nest.source, *own.start)});
  return edits.apply(nest.source->text(), loop.condition().span);
}

void write_kept(const Nest& nest, const std::vector<KeptElement>& all, Offer& offer) {
  const Source& source = *nest.source;
  Code names(source, nest.kernel);
  Edits inner;
  std::map<const Node*, std::array<std::vector<std::string>, 2>>
      beside;  // the lines before a statement, and after
  std::map<const Node*, std::string> tests;
  for (const KeptElement& kept : all) {
    const Node& element = *kept.store->node;
    const char* sum = kept.store->buffer->name.starts_with("sum") ? "total" : "sum";
    const std::string role = kept.store->node->user().name == "+=" ? sum : "value";
    const std::string owner =
        element.is(Node::Kind::member) ? element.name : kept.store->buffer->name;
    const std::string name =
        names.new_name(all.size() > 1 ? fmt::format("{}_{}", owner, role) : role);
    const std::string spelt =
        element.is(Node::Kind::member) ? "" : spelt_type(source, *kept.store->buffer);
    const std::string type = spelt.empty() ? element.type->number_name() : spelt;
    const Node& first = *kept.statements.front();
    const bool starts_anew = first.is(Node::Kind::assignment) && first.name == "=" &&
                             &first[0].bare() == kept.uses.front()->node &&
                             std::ranges::count_if(kept.uses, [&](const Touch* use) {
                               return first.holds(*use->node);
                             }) == 1;
    const Node* last_writer = nullptr;
    for (const Touch* use : kept.uses) {
      const bool declares = starts_anew && use == kept.uses.front();
      inner.replace(declares ? first[0].span : use->node->span,
                    {declares ? fmt::format("{} {}", type, name) : name});
      if (use->writes)
        last_writer = *std::ranges::find_if(
            kept.statements, [&](const Node* own) { return own->holds(*use->node); });
    }
    if (!starts_anew)
      beside[&first][0].push_back(fmt::format("{} {} = {};", type, name, source.text_of(element)));
    beside[last_writer][1].push_back(fmt::format("{} = {};", source.text_of(element), name));
    if (kept.needs_a_turn) tests[kept.loop] = first_test(nest, *kept.loop);
  }
  for (const auto& [statement, lines] : beside) {
    Code code(source, nest.kernel, statement);
    if (tests.contains(statement)) code.open("if ({})", tests[statement]);
    if (!tests.contains(statement) && !statement->parent->is(Node::Kind::compound)) code.open("");
    for (const std::string& line : lines[0]) code.line("{}", line);
    code.paste(code.replaced(), inner);
    for (const std::string& line : lines[1]) code.line("{}", line);
    code.finish(offer.edits);
  }
  offer.edits.add(inner);
}

// Whether the lines for one would end up within those for the other.
bool are_at_odds(const KeptElement& one, const KeptElement& earlier) {
  const bool overlap =
      std::ranges::find_first_of(one.statements, earlier.statements) != one.statements.end();
  return (overlap && one.needs_a_turn != earlier.needs_a_turn) ||
         std::ranges::find_first_of(one.uses, earlier.uses) != one.uses.end() ||
         std::ranges::any_of(one.statements, [&](const Node* own) {
           return own != earlier.loop && own->holds(*earlier.loop);
         });
}

Offers offer_register_sums(const Subject& subject) {
  const Nest& nest = subject.nest;
  Offer offer{.plan = nest.plan()};
  if (!subject.may_edit(nest.kernel) || !nest.assume_apart(offer.plan)) return {};
  std::vector<KeptElement> all;
  std::vector<std::string> elements;
  for (const Node& loop : nest.kernel.all()) {
    if (!loop.is_loop()) continue;
    for (const Touch* store : nest.touches_in(loop)) {
      // The text of an outer loop is written whole, so an inner one's must wait for another fix.
      const bool is_taken = std::ranges::any_of(all, [&](const KeptElement& kept) {
        return std::ranges::count(kept.uses, store) > 0 ||
               std::ranges::any_of(kept.statements, [&](const Node* own) {
                 return own != &loop && own->holds(loop);
               });
      });
      if (is_taken || !store->writes || !store->index || !is_element_of_its_own(*store) ||
          store->node->type->space != Space::global)
        continue;
      LaunchPlan trial = offer.plan;
      const std::optional<KeptElement> kept = keep_across(nest, *store, loop, trial);
      if (!kept || std::ranges::any_of(
                       all, [&](const KeptElement& other) { return are_at_odds(*kept, other); }))
        continue;
      offer.plan = trial;
      all.push_back(*kept);
      if (std::ranges::count(elements, store->buffer->name) == 0)
        elements.push_back(store->buffer->name);
    }
  }
  if (all.empty()) return {};
  write_kept(nest, all, offer);
  offer.at = all.front().store->node;
  offer.text = fmt::format(
      "Keep the element of {} in a variable, so that the loop does not store to global memory in "
      "every turn.",
      fmt::join(elements, " and "));
  return {offer};
}

}  // namespace

const Rewrite register_sums{
    "register",           "keeping a sum in a variable", Rewrite::Stage::accumulators,
    "global-accumulator", offer_register_sums,           true};

}  // namespace embers
