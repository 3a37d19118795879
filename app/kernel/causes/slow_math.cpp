// Functions and divisions that take many instructions.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

std::string operation_of(const Site& site) {
  if (!is_division(site)) return site.name + "()";
  if (site.is_real) return "a division";
  return fmt::format("a {}-bit {} by a variable", site.bits,
                     site.name.ends_with("rem") ? "remainder" : "division");
}

std::string maths_remedy(const Site& site) {
  if (is_division(site) && !site.is_real)
    return fmt::format(
        "Make the divisor a power of two and use {}, or a constant through -D, which the compiler "
        "turns into a multiplication.{}",
        site.name.ends_with("rem") ? "&" : ">>",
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
                     site.name.starts_with("pow")
                         ? " and the base is not negative. For a small whole power, multiply"
                         : "");
}

void cheapen_division(const SourceText& text, size_t at, bool is_real, Edits& edits) {
  const bool assigns = text[at].text.ends_with('=');
  TokenSpan right{at + 1, text.unary_end(at + 1)};
  while (assigns && right.last + 1 < text.size() && !text.is(right.last + 1, "; , )"))
    right.last = std::max(right.last + 1, text.partner(right.last + 1));
  const char* macro = text[at].text[0] == '%' ? "EMBERS_REMAINDER(" : "EMBERS_QUOTIENT(";
  if (is_real) {
    edits.replace(at, assigns ? "*=" : "*");
    edits.wrap(right, "native_recip(");
  } else if (assigns) {
    edits.replace(at, "=");
    edits.wrap(right, macro + text.text_of({text.postfix_start(at - 1), at - 1}) + ",");
  } else {
    edits.replace(at, ",");
    edits.wrap({text.product_start(at - 1), right.last}, macro);
  }
}

// Only then is the experiment what the remedy asks for.
bool has_native_form(const Site& site) {
  const CostlyFunction* function = find_costly(site.name);
  return is_division(site) ? site.is_real : function != nullptr && !function->native.empty();
}

Edits cheapen(const SourceText& text, Sites sites, bool by_native_forms) {
  Edits edits(text);
  for (const Site& site : sites) {
    const CostlyFunction* function = find_costly(site.name);
    for (const size_t at : tokens_of(text, site)) {
      if (is_division(site) && text.is(at, "/ % /= %="))
        cheapen_division(text, at, site.is_real, edits);
      if (function == nullptr || text[at].text != site.name || site.name == "sincos") continue;
      if (!by_native_forms || function->native.empty()) {
        edits.replace(at, fmt::format("EMBERS_CHEAP{}", function->arguments));
      } else {
        edits.replace(
            at, site.name.starts_with("pow") ? "EMBERS_POWER" : std::string(function->native));
      }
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

  std::vector<Alteration> alterations(const SourceText& text, Sites sites, size_t) const override {
    const bool are_whole = std::ranges::all_of(
        sites, [](const Site& site) { return !site.is_real && is_division(site); });
    auto ways =
        way_of(cheapen(text, sites, true), are_whole ? "with a mask or a shift in its place"
                                                     : "with the hardware's approximations");
    if (ways.empty()) return ways;
    ways[0].may_be_safe = std::ranges::all_of(sites, has_native_form);
    // A CPU's native_ forms are often the full functions.
    if (const std::string bare = cheapen(text, sites, false).apply(); bare != ways[0].source)
      ways.push_back(
          {.source = bare,
           .experiment = "with one division in place of each function",
           .remedy = "The native_ forms gain nothing here. Work it out less often, or use a short "
                     "polynomial that covers your range. For a small whole power, multiply."});
    return ways;
  }

  std::optional<Pattern> seen_at(const SourceText& text, size_t at,
                                 const Site& site) const override {
    if (find_costly(site.name) == nullptr || !text.is(at + 1, "(")) return std::nullopt;
    return Pattern{.text = fmt::format("This line has {}().", site.name),
                   .remedy = maths_remedy(site)};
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
