#include "kernel/counting/patterns.hpp"

#include "base/numbers.hpp"
#include "kernel/causes/cause.hpp"

namespace embers {
namespace {

// Of a site's accesses, those to an address that no other work-item has used.
double fresh_share(const Site& site) { return site.lanes > 0 ? 1 - site.repeats / site.lanes : 1; }

// What it would cost with none of the patterns.
double plain_cost(const Site& site) {
  const double sectors =
      site.kind == Site::Kind::bulk
          ? site.sectors
          : std::min(site.sectors, site.lanes * static_cast<double>(site.bytes) / sector_bytes);
  return site.warps * plain_slots(site) + sectors * fresh_share(site) * sector_slots;
}

double flops_of(const Site& site) {
  if (site.kind != Site::Kind::operation || !site.is_real) return 0;
  const auto is = [&](auto names) { return std::ranges::count(names, site.name) > 0; };
  if (is(name_list("compare", "select", "convert")) || site.name.starts_with("convert_") ||
      site.name.starts_with("shuffle") || site.name.find("_image") != std::string::npos ||
      site.name.starts_with("atom") || site.name.find("group_") != std::string::npos)
    return 0;
  return site.lanes * site.width * (is(name_list("fma", "mad", "dot")) ? 2 : 1);
}

const Site& leading_site(const LineCause& cause, const Pattern& pattern) {
  return *std::ranges::max_element(pattern.sites, {}, [&](const Site& site) {
    return std::pair(cause.leads(site), site.passes + site.repeats + site.idle_slots +
                                            site.warps * costly_slots(site));
  });
}

}  // namespace

Suspects find_patterns(const Counts& counts, WarpShape warp, Causes causes) {
  constexpr double least_line_share = 0.02;
  Suspects found;
  for (const Site& site : counts.sites)
    found.line_shares[{site.file, site.line}] += plain_cost(site);
  std::vector<std::pair<const LineCause*, std::map<Place, Pattern>>> priced;
  for (const Cause* any : causes) {
    const auto* cause = dynamic_cast<const LineCause*>(any);
    if (cause == nullptr) continue;
    auto& patterns = priced.emplace_back(cause, std::map<Place, Pattern>()).second;
    for (const Site& site : counts.sites) {
      const double cost = cause->cost(site, counts);
      if (cost <= 0) continue;
      const Place line{site.file, site.line};
      Pattern& pattern =
          patterns.try_emplace(cause->rules.is_by_array ? Place{site.name} : line, Pattern{cause})
              .first->second;
      pattern.share += cost;
      pattern.sites.push_back(site);
      if (cause->rules.adds_cost) found.line_shares[line] += cost;
    }
  }
  double total = 0;
  for (const auto& [place, cost] : found.line_shares) total += cost;
  for (auto& [place, share] : found.line_shares) share /= std::max(total, 1.0);
  for (auto& [cause, patterns] : priced) {
    double share = 0;
    for (auto& [key, pattern] : patterns) share += pattern.share /= total;
    for (auto& [key, pattern] : patterns) {
      if (share < cause->rules.least_share || pattern.share < least_line_share) continue;
      const Site& leader = leading_site(*cause, pattern);
      pattern.place = {leader.file, leader.line};
      cause->describe(pattern, leader, counts, warp);
      found.patterns.push_back(std::move(pattern));
    }
  }
  std::ranges::stable_sort(found.patterns, std::greater(), &Pattern::share);
  return found;
}

Work counted_work(const Counts& counts, WarpShape warp) {
  double flops = 0;
  double slots = 0;
  for (const Site& site : counts.sites) {
    flops += flops_of(site);
    if (site.kind == Site::Kind::operation)
      slots += site.warps * (plain_slots(site) + costly_slots(site));
  }
  return {.bytes = counts.moved_bytes,
          .flops = std::llround(flops),
          .data_bytes = counts.touched_bytes,
          .issued_flops = std::llround(2 * slots * static_cast<double>(warp.lanes)),
          .is_partial = counts.is_partial};
}

}  // namespace embers
