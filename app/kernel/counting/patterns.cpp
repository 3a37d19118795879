#include "kernel/counting/patterns.hpp"

#include "base/numbers.hpp"
#include "kernel/causes/pattern_words.hpp"
#include "kernel/counting/prices.hpp"

namespace embers {
namespace {

using Kind = Site::Kind;
using Space = Site::Space;

constexpr double least_cause_share = 0.08;
constexpr double least_idle_share = 0.2;
constexpr double least_line_share = 0.02;
constexpr double twice = 1.9;
constexpr double many_loads = 16;              // of one array by one work-item
constexpr uint64_t most_register_bytes = 256;  // of an array that a compiler would unroll away
constexpr uint64_t most_cached_bytes = 64 * kibi;

// Of a site's accesses, those to an address that no other work-item has used.
double fresh_share(const Site& site) { return site.lanes > 0 ? 1 - site.repeats / site.lanes : 1; }

class PatternRules {
 public:
  explicit PatternRules(const Counts& counts) : counts_(counts) {}

  // What it would cost with none of the patterns.
  static double plain_cost(const Site& site) {
    const double sectors =
        site.kind == Kind::bulk
            ? site.sectors
            : std::min(site.sectors, site.lanes * static_cast<double>(site.bytes) / sector_bytes);
    return site.warps * plain_slots(site) + sectors * fresh_share(site) * sector_slots;
  }

  std::vector<std::pair<Cause, double>> costs(const Site& site) const {
    const bool is_double = site.is_real && site.bits == 64;
    if (site.kind == Kind::operation) {
      if (is_double)
        return {
            {Cause::doubles, site.warps * (site.width * double_slots + 4 * costly_slots(site))}};
      return {{Cause::divergence, site.idle_slots},
              {Cause::slow_math, site.warps * costly_slots(site)}};
    }
    const double surplus = site.passes >= twice * site.fewest ? site.passes - site.fewest : 0;
    if (site.kind == Kind::atomic) {
      // All the work-groups meet in a small global array, though few in any one do.
      const bool is_small =
          site.space == Space::global && site.array_bytes <= most_cached_bytes && site.repeats > 0;
      const bool meet = (is_small || site.repeats > site.lanes / 3) &&
                        site.lanes > 0.1 * static_cast<double>(counts_.items);
      return {{Cause::atomics,
               meet ? site.lanes * atomic_slots / (site.space == Space::local ? 8 : 1) : 0}};
    }
    if (site.space == Space::local) return {{Cause::bank_conflicts, surplus * bank_turn_slots}};
    if (site.space == Space::own)
      return {{Cause::private_memory, needs_memory(site) ? site.passes * sector_slots : 0}};
    if (site.space != Space::global || site.kind == Kind::bulk) return {};
    const double segment_slots =
        site.array_bytes > most_cached_bytes ? sector_slots : bank_turn_slots;
    return {{Cause::uncoalesced, is_read_whole(site) ? 0 : surplus * segment_slots},
            {Cause::repeated_loads,
             is_repeated(site) ? site.warps * site.repeats / site.lanes * bank_turn_slots : 0}};
  }

 private:
  // Over the accesses of one kind to the same array.
  template <class Figure>
  double array_sum(const Site& site, Figure figure) const {
    double sum = 0;
    for (const Site& other : counts_.sites) {
      if (other.kind == site.kind && other.space == site.space && other.name == site.name)
        sum += static_cast<double>(std::invoke(figure, other));
    }
    return sum;
  }

  // The cache joins the accesses to all the members of a small struct.
  bool is_read_whole(const Site& site) const {
    const auto stride = static_cast<uint64_t>(std::abs(site.stride));
    return is_strided(site) && stride <= sector_bytes / 2 &&
           array_sum(site, [&](const Site& other) {
             return other.stride == site.stride ? other.bytes : 0;
           }) >= 0.75 * static_cast<double>(stride);
  }

  bool is_repeated(const Site& site) const {
    return site.kind == Kind::load && site.repeats > 0.45 * site.lanes &&
           array_sum(site, &Site::lanes) >= many_loads * static_cast<double>(counts_.items);
  }

  // Registers have no index, so an array needs memory unless each index is known when compiling.
  bool needs_memory(const Site& site) const {
    return site.array_bytes > most_register_bytes ||
           std::ranges::any_of(counts_.sites, [&](const Site& other) {
             return other.space == Space::own && other.name == site.name &&
                    other.passes > 1.1 * other.fewest;
           });
  }

  const Counts& counts_;
};

double flops_of(const Site& site) {
  if (site.kind != Kind::operation || !site.is_real) return 0;
  const auto is = [&](auto names) { return std::ranges::count(names, site.name) > 0; };
  if (is(name_list("fcmp", "select", "fpext", "fptrunc", "fptosi", "fptoui", "sitofp", "uitofp")) ||
      site.name.starts_with("convert_") || site.name.starts_with("vload") ||
      site.name.starts_with("vstore") || site.name.find("_image") != std::string::npos)
    return 0;
  return site.lanes * site.width * (is(name_list("fmuladd", "fma", "mad", "dot")) ? 2 : 1);
}

// The access that keeps a private array out of registers, or else the costliest.
const Site& leading_site(const Pattern& pattern) {
  return *std::ranges::max_element(pattern.sites, {}, [&](const Site& site) {
    return std::pair(
        pattern.cause == Cause::private_memory && site.passes > 1.1 * site.fewest,
        site.passes + site.repeats + site.idle_slots + site.warps * costly_slots(site));
  });
}

}  // namespace

Suspects find_patterns(const Counts& counts, WarpShape warp) {
  const PatternRules rules(counts);
  Suspects found;
  std::map<std::pair<Cause, Place>, Pattern> patterns;
  std::map<Cause, double> cause_costs;
  double total = 0;
  for (const Site& site : counts.sites) {
    double cost = PatternRules::plain_cost(site);
    for (const auto& [cause, more] : rules.costs(site)) {
      if (more <= 0) continue;
      const Place key =
          cause == Cause::private_memory ? Place{site.name} : Place{site.file, site.line};
      Pattern& pattern = patterns.try_emplace({cause, key}, Pattern{cause}).first->second;
      pattern.share += more;
      pattern.sites.push_back(site);
      cause_costs[cause] += more;
      cost += cause == Cause::divergence
                  ? 0
                  : more;  // idle lanes are in the cost of what the others run
    }
    found.line_shares[{site.file, site.line}] += cost;
    total += cost;
  }
  for (auto& [place, share] : found.line_shares) share /= std::max(total, 1.0);
  for (auto& [key, pattern] : patterns) {
    pattern.share /= total;
    const double least = pattern.cause == Cause::divergence ? least_idle_share : least_cause_share;
    if (cause_costs[pattern.cause] < least * total || pattern.share < least_line_share) continue;
    const Site& leader = leading_site(pattern);
    pattern.place = {leader.file, leader.line};
    put_in_words(pattern, leader, counts, warp);
    found.patterns.push_back(std::move(pattern));
  }
  std::ranges::stable_sort(found.patterns, std::greater(), &Pattern::share);
  return found;
}

Work counted_work(const Counts& counts, WarpShape warp, uint64_t items) {
  const double scale = static_cast<double>(items) / static_cast<double>(counts.items);
  double flops = 0;
  double slots = 0;
  // What is used again is taken to come from the cache, so no array is read or written twice.
  std::map<std::pair<std::string, bool>, double> moved;
  for (const Site& site : counts.sites) {
    flops += flops_of(site);
    if (site.kind == Kind::operation)
      slots += site.warps * (plain_slots(site) + costly_slots(site));
    if (site.sectors == 0) continue;
    double& bytes = moved[{site.name, site.kind == Kind::store}];
    bytes = std::min(bytes + site.sectors * fresh_share(site) * sector_bytes * scale,
                     static_cast<double>(site.array_bytes));
  }
  double bytes = 0;
  for (const auto& [array, own] : moved) bytes += own;
  return {.bytes = std::llround(bytes),
          .flops = std::llround(flops * scale),
          .issued_flops = std::llround(2 * slots * static_cast<double>(warp.lanes) * scale),
          .is_partial = counts.is_partial};
}

}  // namespace embers
