// Atomics on one address take turns.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

bool is_atomic_call(const SourceText& text, size_t at) {
  const std::string_view name = text[at].text;
  return (name.starts_with("atomic_") || name.starts_with("atom_")) && text.is(at + 1, "(") &&
         std::ranges::count(text.functions, name, &SourceText::Function::name) == 0;
}

Edits thin_atomics(const SourceText& text, Sites sites) {
  Edits edits(text);
  for (const Site& site : sites) {
    for (const size_t at : tokens_of(text, site)) {
      const std::vector<TokenSpan> arguments = text.arguments_of(at);
      if (!is_atomic_call(text, at) || arguments.empty()) continue;
      const bool exchanges = text[at].text.ends_with("cmpxchg") && arguments.size() == 3;
      edits.wrap(
          {at, text.partner(at + 1)},
          fmt::format("(EMBERS_LEADS({}, {}) ? ", text.text_of(arguments[0]),
                      arguments.size() > 1 ? text.text_of(arguments[exchanges ? 2 : 1]) : "0"),
          fmt::format(" : ({}))", exchanges ? text.text_of(arguments[1]) : "0"));
    }
  }
  return edits;
}

std::string atomics_remedy(const Site& site) {
  if (site.space == Site::Space::local)
    return fmt::format(
        "Combine each work-item's own values in a variable first, or keep several copies of {} and "
        "add them up at the end.",
        array_of(site));
  return fmt::format(
      "Combine the values within each work-group first, in __local memory, and let one work-item "
      "of the group apply the result to {}.",
      array_of(site));
}

struct Atomics : LineCause {
  Atomics() : LineCause({"atomics", "Atomics that collide"}) {}

  double cost(const Site& site, const Counts& counts) const override {
    // All the work-groups meet in a small global array, though few in any one do.
    const bool is_small = site.space == Site::Space::global &&
                          site.array_bytes <= most_cached_bytes && site.repeats > 0;
    const bool meet = site.kind == Site::Kind::atomic &&
                      (is_small || site.repeats > site.lanes / 3) &&
                      site.lanes > 0.1 * static_cast<double>(counts.items);
    return meet ? site.lanes * atomic_slots / (site.space == Site::Space::local ? 8 : 1) : 0;
  }

  void describe(Pattern& pattern, const Site& leader, const Counts& /*counts*/,
                WarpShape /*warp*/) const override {
    const double percent = 100 * leader.repeats / leader.lanes;
    pattern.text = leader.space == Site::Space::local
                       ? fmt::format(
                             "{:.0f}% of the atomics on {} go to the same address as another of "
                             "their warp, and those take turns.",
                             percent, array_of(leader))
                       : fmt::format(
                             "Atomics on one address take turns, and these all go to {} ({}). "
                             "Within one work-group, {:.0f}% already meet another.",
                             array_of(leader), format_bytes(leader.array_bytes), percent);
    pattern.remedy = atomics_remedy(leader);
  }

  std::vector<Alteration> alterations(const SourceText& text, Sites sites, size_t) const override {
    return way_of(thin_atomics(text, sites),
                  "with the atomics left to one work-item of each group");
  }

  std::optional<Pattern> seen_at(const SourceText& text, size_t at,
                                 const Site& site) const override {
    if (!is_atomic_call(text, at)) return std::nullopt;
    const Site array{.name = std::string(text[text.is(at + 2, "&") ? at + 3 : at + 2].text)};
    return Pattern{.text = fmt::format("This line has {}().", site.name),
                   .remedy = atomics_remedy(array)};
  }
};

}  // namespace

const Cause* atomics_cause() { return the_cause<Atomics>(); }

}  // namespace embers
