// Functions and divisions that take many instructions.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

std::string operation_of(const Site& site) {
  if (!is_division(site)) return site.name + "()";
  if (site.is_real) return "a division";
  return fmt::format("a {}-bit {} by a variable", site.bits,
                     site.name == "%" ? "remainder" : "division");
}

std::string maths_remedy(const Site& site) {
  if (site.whole_power > 0)
    return fmt::format(
        "Multiply in place of {}: {}.", operation_of(site),
        fmt::join(std::vector<std::string>(static_cast<size_t>(site.whole_power), "x"), " * "));
  if (is_division(site) && !site.is_real)
    return fmt::format(
        "Make the divisor a power of two and use {}, or a constant through -D, which the compiler "
        "turns into a multiplication.{}",
        site.name == "%" ? "&" : ">>",
        site.bits > 32 ? " If the values fit in 32 bits, use uint." : "");
  if (is_division(site))
    return "Multiply by a reciprocal that is worked out once, or use native_divide() if its "
           "precision is enough.";
  const CostlyFunction* function = find_costly(site.name);
  if (function == nullptr || function->native.empty())
    return fmt::format("Work out {} less often, or use a short polynomial that covers your range.",
                       operation_of(site));
  return fmt::format("Use {}() in place of {} if its precision is enough{}.", function->native,
                     operation_of(site),
                     site.name.starts_with("pow") ? " and the base is not negative" : "");
}

void cheapen_division(const Source& source, const Node& division, const Site& site, Edits& edits) {
  const TextSpan left = division[0].span;
  const TextSpan right = division[1].span;
  const bool assigns = division.is(Node::Kind::assignment);
  const std::string macro = site.name == "%" ? "EMBERS_REMAINDER((" : "EMBERS_QUOTIENT((";
  if (site.is_real) {
    const std::string type =
        Type{.scalar = "float", .width = division[1].type->width}.number_name();
    edits.replace({left.end, right.end},
                  {fmt::format(" *{} native_recip(({})(", assigns ? "=" : "", type), right, "))"});
  } else if (assigns) {
    edits.replace({left.end, right.end},
                  {" = " + macro + source.text_of(left) + "), (", right, "))"});
  } else {
    edits.replace(division.span, {macro, left, "), (", right, "))"});
  }
}

// Only then is the experiment what the remedy asks for.
bool has_native_form(const Site& site) {
  if (site.whole_power > 0) return true;
  const CostlyFunction* function = find_costly(site.name);
  return is_division(site) ? site.is_real : function != nullptr && !function->native.empty();
}

Edits cheapen(const Source& source, Sites sites, bool by_native_forms) {
  Edits edits;
  for (const Site& site : sites) {
    const Node& node = source[site.node];
    const CostlyFunction* function = find_costly(site.name);
    if (is_division(site)) cheapen_division(source, node, site, edits);
    if (function == nullptr || site.name == "sincos") continue;
    if (site.whole_power > 0) {
      edits.replace(node.span, {fmt::format("EMBERS_PRODUCT({}, {}, (", node.type->number_name(),
                                            site.whole_power),
                                node[1].span, "))"});
    } else if (!by_native_forms || function->native.empty()) {
      edits.replace(node[0].span, {fmt::format("EMBERS_CHEAP{}", function->arguments)});
    } else {
      edits.replace(node[0].span, {site.name.starts_with("pow") ? "EMBERS_POWER"
                                                                : std::string(function->native)});
    }
  }
  return edits;
}

std::optional<JobLaunch> with_fast_maths(Contest& contest) {
  Job relaxed = contest.job;
  relaxed.build_options += " -cl-fast-relaxed-math";
  return contest.build(relaxed);
}

struct SlowMath : LineCause {
  SlowMath() : LineCause({"slow-math", "Costly arithmetic", Work::Lean::arithmetic}) {}

  double cost(const Site& site, const Counts& /*counts*/) const override {
    return is_double(site) ? 0 : site.warps * costly_slots(site);
  }

  void describe(Pattern& pattern, const Site& leader, const Counts& counts,
                WarpShape /*warp*/) const override {
    pattern.text = fmt::format(
        "This line has {}, which takes a GPU about {:.0f} instructions. Costly operations by each "
        "work-item: {}.",
        operation_of(leader), costly_slots(leader) / leader.width,
        count_for_each_item(pattern, counts));
    pattern.remedy = maths_remedy(leader);
    for (const Site& site : pattern.sites) {
      if (pattern.remedy.find(maths_remedy(site)) == std::string::npos)
        pattern.remedy += " " + maths_remedy(site);
    }
  }

  std::vector<Alteration> alterations(const Contest& contest, Sites sites) const override {
    const bool are_whole = std::ranges::all_of(
        sites, [](const Site& site) { return !site.is_real && is_division(site); });
    const bool are_powers =
        std::ranges::all_of(sites, [](const Site& site) { return site.whole_power > 0; });
    const Source& source = *contest.source;
    auto ways = way_of(cheapen(source, sites, true),
                       are_powers ? "with a product in its place"
                                  : (are_whole ? "with a mask or a shift in its place"
                                               : "with the hardware's approximations"));
    if (ways.empty()) return ways;
    ways[0].may_be_safe = std::ranges::all_of(sites, has_native_form);
    // A CPU's native_ forms are often the full functions.
    if (const Edits bare = cheapen(source, sites, false); bare != ways[0].edits)
      ways.push_back(
          {.edits = bare,
           .experiment = "with one division in place of each function",
           .remedy = "The native_ forms gain nothing here. Work it out less often, or use a short "
                     "polynomial that covers your range."});
    return ways;
  }

  std::optional<SafeRemedy> safe_remedy(Contest& contest, Sites sites) const override {
    const auto launch = sites.front().is_real ? with_fast_maths(contest) : std::nullopt;
    const Gain gain = contest.gain(launch).value_or(Gain());
    const Equality output = launch && gain.is_clear ? contest.compare(*launch) : Equality();
    if (!output.is_same()) return std::nullopt;
    const auto again = [](Contest& other, const TimedChange& change) {
      return other.rematch(with_fast_maths(other), change);
    };
    return SafeRemedy{"Build it with -cl-fast-relaxed-math.", {gain, output, again}};
  }
};

}  // namespace

const Cause* slow_math_cause() { return the_cause<SlowMath>(); }

}  // namespace embers
