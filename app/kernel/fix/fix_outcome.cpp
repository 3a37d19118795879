#include "kernel/fix/fix_outcome.hpp"

#include <fmt/ranges.h>

#include "base/numbers.hpp"
#include "kernel/nest/inequalities.hpp"

namespace embers {
namespace {

Polynomial in_words(const Polynomial& number) {
  return number.mapped([](const std::string& symbol) {
    for (size_t d = 0; d < 3; ++d) {
      if (symbol == old_size_symbol(d)) return Polynomial::symbol(fmt::format("old_global[{}]", d));
    }
    return Polynomial::symbol(symbol);
  });
}

std::string side_formula(const LaunchPlan::Side& side) {
  const Polynomial count = in_words(side.count);
  if (!side.is_guarded || side.per_group() == 1)
    return side.per_item == 1 ? count.text()
                              : fmt::format("{} / {}", count.factor_text(), side.per_item);
  if (const auto fixed = count.value())
    return std::to_string((*fixed + side.per_group() - 1) / side.per_group() * side.group);
  return fmt::format("{} / {}{}", (count + (side.per_group() - 1)).factor_text(), side.per_group(),
                     side.group > 1 ? fmt::format(" * {}", side.group) : "");
}

}  // namespace

std::string launch_formula(const LaunchPlan& plan) {
  if (plan.keeps_launch()) return "";
  std::vector<std::string> global;
  std::vector<int64_t> local;
  for (const LaunchPlan::Side& side : plan.sides) {
    global.push_back(side_formula(side));
    local.push_back(side.group);
  }
  return fmt::format("global size {{{}}} and local size {{{}}}", fmt::join(global, ", "),
                     fmt::join(local, ", "));
}

std::vector<std::string> assumptions_of(const LaunchPlan& plan) {
  std::vector<std::string> clauses;
  if (!plan.apart.empty())
    clauses.push_back(fmt::format("no other argument overlaps {}", fmt::join(plan.apart, " or ")));
  Facts said;
  for (size_t d = 0; d < 3; ++d) said.push_back(Polynomial::symbol(old_size_symbol(d)) - 1);
  for (size_t i = 0; i < plan.conditions.size(); ++i) {
    Facts others = said;
    others.insert(others.end(), plan.conditions.begin() + static_cast<ptrdiff_t>(i) + 1,
                  plan.conditions.end());
    if (implies(others, plan.conditions[i])) continue;
    said.push_back(plan.conditions[i]);
    clauses.push_back(in_words(plan.conditions[i]).condition_text());
  }
  for (const LaunchPlan::Side& side : plan.sides) {
    if (!side.is_guarded && side.per_group() > 1 && !side.count.value())
      clauses.push_back(
          fmt::format("{} is a multiple of {}", in_words(side.count).text(), side.per_group()));
  }
  return clauses;
}

std::string results_text(const Fix& fix) {
  if (fix.is_exact) return fmt::format("The results were the same bit for bit, {}.", fix.check);
  if (fix.error == 0)
    return fmt::format(
        "The results are not bound to be bit for bit, but no difference showed on the usual "
        "inputs. They were compared {}.",
        fix.check);
  const std::string error = fmt::format("by up to {:.1e} of an output's largest number", fix.error);
  return fmt::format("The results are not bit for bit: they differ {}, {}. They were compared {}.",
                     fix.is_lossy ? "in precision" : "in rounding", error, fix.check);
}

std::string no_fix_text(const FixOutcome& outcome) {
  if (!outcome.obstacle.empty()) return fmt::format("No fix is offered, as {}.", outcome.obstacle);
  if (outcome.tried.empty())
    return "No fix is offered, as none of the rewrites that Embers knows could be shown to be "
           "legal for it.";
  std::vector<std::string> tried;
  for (const auto& [id, title, gain, rejection] : outcome.tried) {
    const std::string result =
        gain == 0 ? "did not build or run"
                  : (gain < 1.05 ? "no gain" : "no gain that held when it was timed again");
    tried.push_back(fmt::format("{} ({})", title, rejection.empty() ? result : rejection));
  }
  return fmt::format("Nothing made it clearly faster with the same results. Embers tried {}.",
                     fmt::join(tried, "; "));
}

}  // namespace embers
