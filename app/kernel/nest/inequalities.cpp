#include "kernel/nest/inequalities.hpp"

#include <numeric>

namespace embers {
namespace {

constexpr size_t most_facts = 200;  // any more are forgotten, which only weakens what is shown

// Whole numbers let the constant be rounded down.
void keep_fact(Facts& facts, const Polynomial& fact) {
  int64_t divisor = 0;
  for (const auto& [product, factor] : fact.terms) {
    if (std::abs(factor) > int64_t{1} << 30) return;
    if (!product.empty()) divisor = std::gcd(divisor, factor);
  }
  Polynomial reduced;
  for (const auto& [product, factor] : fact.terms)
    reduced.add(product, divisor == 0
                             ? factor
                             : (factor - (factor % divisor + divisor) % divisor) / divisor);
  if (reduced.value().value_or(-1) < 0 && facts.size() < most_facts &&
      std::ranges::count(facts, reduced) == 0)
    facts.push_back(reduced);
}

bool has_contradiction(const Facts& facts) {
  return std::ranges::any_of(project(facts, [](const std::string& /*symbol*/) { return true; }),
                             [](const Polynomial& fact) { return fact.value().value_or(0) < 0; });
}

// The terms that the divisor's last term goes into, divided by that.
Polynomial quotient(const Polynomial& number, const Polynomial& divisor) {
  const auto& [lead, lead_factor] = *divisor.terms.rbegin();
  Polynomial result;
  for (const auto& [product, factor] : number.terms) {
    if (factor % lead_factor != 0 || !std::ranges::includes(product, lead)) continue;
    Polynomial::Product rest;
    std::ranges::set_difference(product, lead, std::back_inserter(rest));
    result.add(rest, factor / lead_factor);
  }
  return result;
}

// `facts`, and that `difference` is zero. Where it is rows * length + columns, and the columns are
// shown to differ by less than a row, both parts are zero.
Facts with_zero(const Nest& nest, Facts facts, const Polynomial& difference, LaunchPlan& plan) {
  for (const std::string& symbol : difference.symbols()) {
    Polynomial length = difference.step_of(symbol);
    if (nest.is_uniform(Polynomial::symbol(symbol)) ||
        std::abs(nest.in_launch(length).value_or(1)) <= (length.value() ? 1 : 0) ||
        !nest.is_uniform(length))
      continue;
    if (nest.in_launch(length) < 0) length = length * -1;
    const Polynomial rows = quotient(difference, length);
    const Polynomial columns = difference - rows * length;
    LaunchPlan trial = plan;
    const auto is_less = [&](const Polynomial& side) {
      Facts contrary = facts;
      contrary.push_back(side - length);
      return refute(nest, contrary, trial);
    };
    if (rows == 0 || !is_less(columns) || !is_less(columns * -1)) continue;
    plan = trial;
    return with_zero(nest, with_zero(nest, facts, rows, plan), columns, plan);
  }
  facts.insert(facts.end(), {difference, difference * -1});
  return facts;
}

}  // namespace

Facts project(Facts facts, const std::function<bool(const std::string&)>& unwanted) {
  for (;;) {
    std::map<Polynomial::Product, std::array<size_t, 2>> signs;
    for (const Polynomial& fact : facts) {
      for (const auto& [product, factor] : fact.terms) {
        if (std::ranges::any_of(product, unwanted)) ++signs[product].at(factor > 0 ? 1 : 0);
      }
    }
    if (signs.empty()) return facts;
    const Polynomial::Product next = std::ranges::min_element(signs, {}, [](const auto& entry) {
                                       return entry.second[0] * entry.second[1];
                                     })->first;
    const auto factor_in = [&](const Polynomial& fact) {
      return fact.terms.contains(next) ? fact.terms.at(next) : 0;
    };
    Facts rest;
    for (const Polynomial& lower : facts) {
      if (factor_in(lower) == 0) keep_fact(rest, lower);
      for (const Polynomial& upper : facts) {
        if (factor_in(lower) > 0 && factor_in(upper) < 0)
          keep_fact(rest, lower * -factor_in(upper) + upper * factor_in(lower));
      }
    }
    facts = std::move(rest);
  }
}

bool implies(Facts facts, const Polynomial& goal) {
  facts.push_back(-1 - goal);
  return has_contradiction(facts);
}

bool refute(const Nest& nest, Facts facts, LaunchPlan& plan) {
  facts.insert(facts.end(), plan.conditions.begin(), plan.conditions.end());
  if (has_contradiction(facts)) return true;
  for (const Polynomial& fact : project(facts, [&](const std::string& symbol) {
         return !nest.is_uniform(Polynomial::symbol(symbol));
       })) {
    if (nest.in_launch(fact).value_or(0) >= 0) continue;
    plan.assume(-1 - fact);
    return true;
  }
  return false;
}

bool may_meet(const Nest& nest, const Touch& one, const Touch& other, const Node& scope,
              const CountedLoop* turns, LaunchPlan& plan) {
  if (one.buffer != other.buffer) return one.buffer == nullptr || other.buffer == nullptr;
  if (!one.index || !other.index) return true;
  const auto later = [&](const Polynomial& number) {
    return number.mapped([&](const std::string& symbol) {
      return Polynomial::symbol(nest.varies_in(symbol, scope) ? symbol + "'" : symbol);
    });
  };
  Facts facts = nest.facts_at(*one.node);
  for (const Polynomial& fact : nest.facts_at(*other.node)) facts.push_back(later(fact));
  for (const Polynomial& fact : nest.range_facts()) facts.push_back(fact);
  LaunchPlan trial = plan;
  facts = with_zero(nest, facts, *one.index - later(*other.index), trial);
  const Polynomial counter = turns != nullptr ? Polynomial::symbol(turns->symbol) : 0;
  for (const int sign : {1, -1}) {
    Facts apart = facts;
    if (turns != nullptr) apart.push_back((counter - later(counter)) * sign - 1);
    if (!refute(nest, apart, trial)) return true;
  }
  plan = trial;
  return false;
}

}  // namespace embers
