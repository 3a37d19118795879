// Atomics on one address take turns.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

// The others go on as though theirs had succeeded, or a loop that tries again would never end.
Edits thin_atomics(const Source& source, Sites sites) {
  Edits edits;
  for (const Node* call : nodes_of(source, sites)) {
    const auto arguments = call->arguments();
    const bool exchanges = call->callee_name().ends_with("cmpxchg");
    const bool compares = call->callee_name().find("compare_exchange") != std::string::npos;
    const size_t operand = exchanges || compares ? 2 : 1;
    const auto text = [&](size_t argument) { return source.text_of(*arguments[argument]); };
    edits.wrap(call->span,
               fmt::format("(EMBERS_LEADS(({}), ({})) ? ", text(0),
                           operand < arguments.size() ? text(operand) : "0"),
               fmt::format(" : ({}))", exchanges ? text(1) : (compares ? "1" : "0")));
  }
  return edits;
}

std::string atomics_remedy(const Site& site) {
  if (site.space == Space::local)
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
    const bool is_small =
        site.space == Space::global && site.array_bytes <= most_cached_bytes && site.repeats > 0;
    const bool meet = site.kind == Site::Kind::atomic &&
                      (is_small || site.repeats > site.lanes / 3) &&
                      site.lanes > 0.1 * static_cast<double>(counts.items);
    return meet ? site.lanes * atomic_slots / (site.space == Space::local ? 8 : 1) : 0;
  }

  void describe(Pattern& pattern, const Site& leader, const Counts& /*counts*/,
                WarpShape /*warp*/) const override {
    const double percent = 100 * leader.repeats / leader.lanes;
    pattern.text = leader.space == Space::local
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

  std::vector<Alteration> alterations(const Contest& contest, Sites sites) const override {
    return way_of(thin_atomics(*contest.source, sites),
                  "with the atomics left to one work-item of each group");
  }
};

}  // namespace

const Cause* atomics_cause() { return the_cause<Atomics>(); }

}  // namespace embers
