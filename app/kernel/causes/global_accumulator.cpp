// A sum that is kept in global memory. For all that the compiler knows, another argument is the
// same buffer, so it must store in every turn, and cannot start the next turn's loads early.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

struct GlobalAccumulator : LineCause {
  GlobalAccumulator()
      : LineCause({.id = "global-accumulator",
                   .title = "A sum kept in global memory",
                   .wastes = Work::Lean::accesses}) {
    rules = {.least_share = 0.01, .alters_all_lines = true};
  }

  double cost(const Site& site, const Counts& counts) const override {
    constexpr double many_turns = 8;
    constexpr double stalled_slots = 20;  // as the next turn's loads must wait
    return site.accumulates && site.lanes >= many_turns * static_cast<double>(counts.busy_items)
               ? site.passes * sector_slots + site.warps * stalled_slots
               : 0;
  }
  void describe(Pattern& pattern, const Site& leader, const Counts& counts,
                WarpShape /*warp*/) const override {
    pattern.text = fmt::format(
        "Every turn of the loop stores to the same element of {}. Unless it knows that no other "
        "argument is the same buffer, the compiler cannot keep that in a register. Stores by each "
        "work-item: {}.",
        array_of(leader), count_for_each_item(pattern, counts));
    pattern.remedy =
        fmt::format("Keep the element of {} in a variable, and store it once after the loop.",
                    array_of(leader));
  }
  std::vector<Alteration> alterations(const Contest& contest, Sites sites) const override {
    Edits edits;
    const std::vector<std::string> names = restrict_buffers(contest, edits);
    if (names.empty()) return {};
    return {
        {.edits = edits,
         .experiment = "with restrict on its buffers",
         .may_be_safe = true,
         .remedy = fmt::format(
             "Write restrict before the parameters {}, if the host never gives two of them one "
             "buffer. Or keep the element of {} in a variable, and store it once after the loop.",
             fmt::join(names, ", "), array_of(sites.front()))}};
  }
};

}  // namespace

const Cause* global_accumulator_cause() { return the_cause<GlobalAccumulator>(); }

}  // namespace embers
