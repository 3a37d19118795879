// Registers have no index, so a private array needs memory unless each is known when compiling.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

// With `keeps_work`, all that went into the array still goes into its one element. Otherwise the
// compiler drops the work for every element but the last.
Edits shrink_arrays(const Contest& contest, Sites sites, bool keeps_work) {
  using enum Node::Kind;
  Edits edits;
  for (const Node* element : nodes_of(*contest.source, sites)) {
    if (!element->is_lvalue) continue;
    const Node& user = element->user();
    if (keeps_work && element->type->is_number() && !is_written(*element))
      edits.wrap(element->span, fmt::format("EMBERS_FED({}, ", element->type->number_name()));
    if (keeps_work && element->type->is_number() && user.is(assignment) && user.name == "=")
      edits.replace({user[0].span.end, user[1].span.begin}, {" += "});
    for (const Node* part = element; part->is(member, subscript); part = &(*part)[0].bare()) {
      if (part->is(subscript)) edits.wrap((*part)[1].span, "EMBERS_NO_INDEX((", "))");
    }
  }
  for (const Node* function : reached_from(*contest.kernel)) {
    for (const Node& node : function->all()) {
      if (keeps_work && !edits.empty() && node.is(variable) && node.type->is_array &&
          node.type->space == Space::own && node.children.empty() &&
          std::ranges::count(sites, node.name, &Site::name) > 0)
        edits.wrap(node.span, "", " = {0}");
    }
  }
  add_locals(contest, edits);
  return edits;
}

bool is_mostly_unread(Sites sites) {
  double loads = 0;
  double stores = 0;
  for (const Site& site : sites) (site.kind == Site::Kind::load ? loads : stores) += site.lanes;
  return loads < stores / 4;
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
    if (site.space != Space::own || site.kind == Site::Kind::atomic) return 0;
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
        leads(leader) ? "has an index that differs between work-items"
                      : "is large, and has a variable index",
        count_for_each_item(pattern, counts));
    pattern.remedy = fmt::format(
        "Work out the elements of {} where they are needed, without storing them. Otherwise move "
        "it to __local memory, or to __constant if all work-items share it.",
        array_of(leader));
  }

  std::vector<Alteration> alterations(const Contest& contest, Sites sites) const override {
    if (is_mostly_unread(sites))
      return way_of(shrink_arrays(contest, sites, false),
                    "with the array cut down to one element, and without the work for the others, "
                    "as few are ever read");
    return way_of(shrink_arrays(contest, sites, true),
                  "with the array cut down to one element, which takes all of the work");
  }
};

}  // namespace

const Cause* private_memory_cause() { return the_cause<PrivateMemory>(); }

}  // namespace embers
