// Registers have no index, so a private array needs memory unless each is known when compiling.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

Edits shrink_arrays(const SourceText& text, Sites sites) {
  Edits edits(text);
  for (const Site& site : sites) {
    for (const Access& access : accesses_of(text, site)) {
      for (size_t at = access.span.first + 1; at < access.span.last;
           at = std::max(at, text.partner(at)) + 1) {
        if (text.is(at, "[")) edits.wrap({at + 1, text.partner(at) - 1}, "0 * (");
      }
    }
  }
  return edits;
}

struct PrivateMemory : LineCause {
  PrivateMemory()
      : LineCause({.id = "private-memory",
                   .title = "A private array in memory",
                   .wastes = Work::Lean::accesses,
                   .wastes_on_cpus = false}) {
    rules.is_by_array = true;
  }

  // Its index depends on the data.
  bool leads(const Site& site) const override { return site.passes > 1.1 * site.fewest; }

  double cost(const Site& site, const Counts& counts) const override {
    constexpr uint64_t most_register_bytes = 256;  // of an array that a compiler would unroll away
    const auto pins_it = [&](const Site& other) {
      return other.space == site.space && other.name == site.name && leads(other);
    };
    if (site.space != Site::Space::own || site.kind == Site::Kind::atomic) return 0;
    return site.array_bytes > most_register_bytes || std::ranges::any_of(counts.sites, pins_it)
               ? site.passes * sector_slots
               : 0;
  }

  void describe(Pattern& pattern, const Site& leader, const Counts& counts,
                WarpShape /*warp*/) const override {
    pattern.text = fmt::format(
        "The private array {} ({}) {}, so it lives in slow memory and not in registers. Accesses "
        "by each work-item: {}.",
        array_of(leader), format_bytes(leader.array_bytes),
        leads(leader) ? "has an index that depends on the data"
                      : "is large, and has a variable index",
        count_for_each_item(pattern, counts));
    pattern.remedy = fmt::format(
        "Work out the elements of {} where they are needed, without storing them. Otherwise move "
        "it to __local memory, or to __constant if all work-items share it.",
        array_of(leader));
  }

  std::vector<Alteration> alterations(const SourceText& text, Sites sites, size_t) const override {
    return way_of(shrink_arrays(text, sites), "with the array cut down to one element");
  }
};

}  // namespace

const Cause* private_memory_cause() { return the_cause<PrivateMemory>(); }

}  // namespace embers
