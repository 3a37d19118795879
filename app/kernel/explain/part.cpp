#include "kernel/explain/part.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace embers {

PartOfWork part_of_work(const Source& source, const Node& kernel, const Counts& counts,
                        uint64_t parts, uint64_t enough_items) {
  Edits edits;
  if (counts.busy_items / parts >= enough_items) {
    edits.open(kernel, fmt::format("EMBERS_SOME_GROUPS({})", parts));
    return {edits};
  }
  std::vector<TextSpan> cut;  // a loop's site comes before those of the loops in it
  for (const Site& site : counts.sites) {
    const Node& loop = source[site.node];
    const auto turns = static_cast<uint64_t>(site.lanes) / counts.items / parts;
    if (!is_branch(site) || !loop.is_loop() || loop.condition().is(Node::Kind::absent) ||
        turns < 2 ||
        std::ranges::any_of(cut, [&](TextSpan outer) { return outer.holds(loop.span); }))
      continue;
    const Node* function = &loop;
    while (!function->is(Node::Kind::function)) function = function->parent;
    edits.open(*function, fmt::format("uint embers_left_{} = {};", site.node, turns));
    edits.wrap(loop.condition().span, "(",
               fmt::format(") && EMBERS_SOME_TURNS(embers_left_{})", site.node));
    cut.push_back(loop.span);
  }
  return {edits, calls(kernel, [](std::string_view name) {
            return name.starts_with("get_") && !name.starts_with("get_image") &&
                   name != "get_global_id" && name != "get_global_offset";
          })};
}

}  // namespace embers
