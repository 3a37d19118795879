// The whole numbers of a nest as polynomials, and what its guards and loops say of them.
#include <fmt/format.h>

#include "base/text.hpp"
#include "kernel/nest/nest.hpp"

namespace embers {
namespace {

constexpr int64_t largest_factor = int64_t{1} << 26;  // so that no product of two overflows
constexpr size_t most_terms = 24;
// Of an expression that cannot be followed. It may have another value each time that it is met.
constexpr char wild_mark = '?';

bool is_wide_whole(const Type& type) {
  return type.is_number() && !type.is_real() && type.width == 1 && type.bits >= 32;
}

bool is_tame(const Polynomial& number) {
  return number.terms.size() <= most_terms &&
         std::ranges::all_of(number.terms, [](const auto& term) {
           return std::abs(term.second) <= largest_factor && term.first.size() <= 6;
         });
}

bool is_wild(const Polynomial& number) {
  return std::ranges::any_of(number.symbols(),
                             [](const std::string& name) { return name[0] == wild_mark; });
}

// What `counter` grows by in this expression; the expression itself stands for ++.
const Node* step_in(const Node& expression, const Node& counter) {
  const Node& node = expression.bare();
  if (node.children.empty() || !names(node[0], counter)) return nullptr;
  if (node.is(Node::Kind::unary)) return node.name == "++" ? &node : nullptr;
  if (node.name == "+=") return &node[1];
  if (node.name != "=") return nullptr;
  const Node& sum = node[1].bare();
  return sum.is(Node::Kind::binary) && sum.name == "+" && names(sum[0], counter) ? &sum[1]
                                                                                 : nullptr;
}

}  // namespace

Polynomial Nest::symbol_for(const Node& node, const std::string& stem) const {
  const std::string name = fmt::format("{}#{}", stem, source->index_of(node));
  births_[name] = &node;
  return Polynomial::symbol(name);
}

Polynomial Nest::value_of(const Node& expression) const {
  // It stands for itself meanwhile, as a loop's bound may name its own counter.
  const auto [entry, is_new] = known_.try_emplace(&expression);
  if (!is_new) return entry->second;
  entry->second = symbol_for(expression, {wild_mark});
  std::optional<Polynomial> found =
      is_wide_whole(*expression.type) ? follow(expression) : std::nullopt;
  if (!found || !is_tame(*found)) return entry->second;
  // A macro keeps its name, so that the patch says what it needs of it.
  const std::string text = expression.ends_in_macro ? source->text_of(expression) : "";
  if (const auto constant = found->value(); constant &&
                                            names_in(text) == std::vector<std::string_view>{text} &&
                                            Source::is_spelt_out(expression)) {
    values_[text] = macros_[text] = *constant;
    found = Polynomial::symbol(text);
    opened_macros_.erase(text);
  } else if (const auto words = names_in(text);
             !words.empty() && expression.span != expression.parent->span &&
             text.starts_with(words[0]) &&
             std::ranges::all_of(expression.children, [&](const Node* child) {
               return child->span == expression.span || child->is_in_argument;
             })) {
    opened_macros_.emplace(words[0]);
  }
  return entry->second = *found;
}

std::optional<Polynomial> Nest::follow(const Node& node) const {
  using enum Node::Kind;
  if (node.is(literal)) {
    const double value = literal_value(node).value_or(HUGE_VAL);
    return value <= largest_factor ? std::optional<Polynomial>(static_cast<int64_t>(value))
                                   : std::nullopt;
  }
  if (node.is(name))
    return node.declaration != nullptr ? std::optional(value_of_name(node)) : std::nullopt;
  if (node.is(brackets, conversion, cast) || (node.is(unary) && node.name == "+"))
    return value_of(node[0]);
  if (node.is(unary) && node.name == "-") return value_of(node[0]) * -1;
  if (node.is(call, binary)) {
    if (const auto d = dimension_asked(node, "get_global_size"); d && *d < plan_.sides.size() &&
                                                                 !plan_.sides[*d].is_guarded &&
                                                                 plan_.sides[*d].per_item == 1)
      return plan_.sides[*d].count;
    for (const char* function : {"get_global_id", "get_global_size", "get_local_id",
                                 "get_local_size", "get_group_id", "get_num_groups"}) {
      if (const auto d = dimension_asked(node, function))
        return Polynomial::symbol(fmt::format("{}({})", function, *d));
    }
    if (node.is(call) && node.callee_name() == "mul24")
      return value_of(node[1]) * value_of(node[2]);
    if (node.is(call) && node.callee_name() == "mad24")
      return value_of(node[1]) * value_of(node[2]) + value_of(node[3]);
  }
  if (!node.is(binary)) return std::nullopt;
  const Polynomial left = value_of(node[0]);
  const Polynomial right = value_of(node[1]);
  if (node.name == "+") return left + right;
  if (node.name == "-") return left - right;
  if (node.name == "*") return left * right;
  if (const int64_t places = right.value().value_or(-1);
      node.name == "<<" && places >= 0 && places < 24)
    return left * (int64_t{1} << places);
  return std::nullopt;
}

Polynomial Nest::value_of_name(const Node& use) const {
  const Node& variable = *use.declaration;
  if (std::ranges::none_of(variable.uses, [](const Node* other) { return may_change(*other); }) &&
      variable.is(Node::Kind::parameter, Node::Kind::enumerator))
    return values_.contains(variable.name) && variable.parent == &kernel
               ? Polynomial::symbol(variable.name)
               : symbol_for(variable, variable.name);
  for (const Node* part = &use; part->parent != nullptr; part = part->parent) {
    const Node& loop = *part->parent;
    if (!loop.is(Node::Kind::for_loop) || part != &loop.turn()) continue;
    if (const CountedLoop* own = counted(loop); own != nullptr && own->counter == &variable)
      return Polynomial::symbol(own->symbol);
  }
  const Node* definition = definition_of(variable);
  if (definition == nullptr) return symbol_for(use, {wild_mark});
  const Polynomial value = value_of(*definition);
  return is_wild(value) ? symbol_for(*definition, variable.name) : value;
}

bool Nest::varies_in(const std::string& symbol, const Node& scope) const {
  return births_.contains(symbol) && (symbol[0] == wild_mark || scope.holds(*births_.at(symbol)));
}

bool Nest::varies_in(const Polynomial& number, const Node& scope) const {
  return std::ranges::any_of(number.symbols(),
                             [&](const std::string& symbol) { return varies_in(symbol, scope); });
}

const CountedLoop* Nest::counted(const Node& loop) const {
  const auto [entry, is_new] = loops_.try_emplace(&loop);
  if (is_new && loop.is(Node::Kind::for_loop)) entry->second = read_loop(loop);
  return entry->second ? &*entry->second : nullptr;
}

std::optional<CountedLoop> Nest::read_loop(const Node& loop) const {
  using enum Node::Kind;
  CountedLoop own{&loop};
  const Node& start = loop[0];
  if (start.is(declarations) && start.children.size() == 1 && !start[0].children.empty()) {
    std::tie(own.counter, own.start) = std::pair(&start[0], &start[0][0]);
  } else if (start.is(assignment) && start.name == "=" && start[0].bare().is(name)) {
    std::tie(own.counter, own.start) = std::pair(start[0].bare().declaration, &start[1]);
  }
  const Node& test = loop.condition().bare();
  const bool is_turned = test.name == ">" || test.name == ">=";
  if (own.counter == nullptr || !is_wide_whole(*own.counter->type) || !test.is(binary) ||
      !(is_turned || test.name == "<" || test.name == "<=") ||
      !names(test[is_turned ? 1 : 0], *own.counter))
    return std::nullopt;
  own.end = &test[is_turned ? 0 : 1];
  own.step = step_in(loop[3], *own.counter);
  const auto is_steady = [&](const Node& bound) {
    return is_wide_whole(*bound.type) && !has_side_effects(bound) &&
           std::ranges::none_of(touches_in(bound),
                                [&](const Touch* touch) { return is_written(touch->buffer); }) &&
           std::ranges::all_of(bound.all(), [&](const Node& node) {
             return !node.is(name) || node.declaration == nullptr ||
                    std::ranges::none_of(node.declaration->uses, [&](const Node* use) {
                      return escapes(*use) || (loop.holds(*use) && may_change(*use));
                    });
           });
  };
  const bool is_by_one = own.step == &loop[3].bare();
  if (own.step == nullptr || !is_steady(*own.end) || (!is_by_one && !is_steady(*own.step)) ||
      has_side_effects(*own.start) || std::ranges::any_of(own.counter->uses, [&](const Node* use) {
        return escapes(*use) || (loop.turn().holds(*use) && may_change(*use));
      }))
    return std::nullopt;
  if (is_by_one) own.step = nullptr;
  own.symbol = *symbol_for(loop.turn(), own.counter->name).symbols().begin();
  own.first = value_of(*own.start);
  own.past = value_of(*own.end) + (test.name.ends_with('=') ? 1 : 0);
  if (!is_by_one) own.stride = value_of(*own.step);
  return own;
}

bool Nest::add_facts(const Node& condition, bool is_true, Facts& facts) const {
  const Node& node = condition.bare();
  if (node.is(Node::Kind::unary) && node.name == "!") return add_facts(node[0], !is_true, facts);
  if (!node.is(Node::Kind::binary)) return false;
  if (node.name == (is_true ? "&&" : "||")) {
    const bool has_left = add_facts(node[0], is_true, facts);
    return add_facts(node[1], is_true, facts) && has_left;
  }
  if (!is_wide_whole(*node[0].type)) return false;
  const Polynomial left = value_of(node[0]);
  const Polynomial right = value_of(node[1]);
  // A difference that has no sign may wrap around, and is then larger than it seems.
  const auto add = [&](const Polynomial& larger, const Polynomial& smaller, int gap) {
    if (node[0].type->scalar.starts_with('u') && larger.part(-1) != 0) return false;
    facts.push_back(larger - smaller - gap);
    return !is_wild(facts.back());
  };
  if (node.name == (is_true ? "==" : "!=")) return add(left, right, 0) && add(right, left, 0);
  if (node.name != "<" && node.name != "<=" && node.name != ">" && node.name != ">=") return false;
  const int gap = (node.name.size() == 1) == is_true ? 1 : 0;
  return (node.name[0] == '>') == is_true ? add(left, right, gap) : add(right, left, gap);
}

Facts Nest::facts_at(const Node& node) const {
  Facts facts;
  for (const Node* part = &node; part != &kernel; part = part->parent) {
    const Node& whole = *part->parent;
    if (whole.is(Node::Kind::if_else, Node::Kind::conditional) && part != &whole[0])
      add_facts(whole[0], part == &whole[1], facts);
    if (const CountedLoop* loop = counted(whole);
        loop != nullptr && part == &whole.turn() && loop->stride.value().value_or(0) > 0) {
      const Polynomial counter = Polynomial::symbol(loop->symbol);
      facts.insert(facts.end(), {counter - loop->first, loop->past - counter - 1});
    }
    if (!whole.is(Node::Kind::compound) || whole.first(Node::Kind::label) != nullptr) continue;
    for (const Node* earlier : whole.children) {
      if (const Node* leaves = earlier < part ? exit_condition(*earlier) : nullptr)
        add_facts(*leaves, false, facts);
    }
  }
  return facts;
}

Facts Nest::range_facts() const {
  Facts facts;
  for (size_t d = 0; d < plan_.sides.size(); ++d) {
    const Polynomial id = Polynomial::symbol(id_symbol(d));
    facts.push_back(id);
    const LaunchPlan::Side& side = plan_.sides[d];
    if (!side.is_guarded && !plan_.keeps_launch()) facts.push_back(side.count - id - 1);
  }
  return facts;
}

}  // namespace embers
