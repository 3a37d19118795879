// The same work-items in other groups, or several in one. That is legal for work-items that stand
// alone, and a range is cut or padded only where a guard keeps the others from all memory.
#include "base/numbers.hpp"
#include "kernel/rewrites/rewrite.hpp"

namespace embers {
namespace {

using GroupSides = std::array<int64_t, 3>;

bool fits_device(const Subject& subject, const LaunchPlan& plan) {
  return group_items(plan) <= static_cast<int64_t>(subject.device.max_local_size);
}

std::vector<GroupSides> groups_to_try(const Subject& subject, size_t dimensions) {
  if (subject.on_cpu())
    return dimensions == 1 ? std::vector<GroupSides>{{1024}, {128}, {16}}
                           : std::vector<GroupSides>{{256, 2, 1}, {32, 16, 1}, {8, 8, 1}};
  if (dimensions == 2)
    return {{32, 8}, {32, 16}, {64, 4}, {64, 8}, {128, 4}, {256, 1}, {32, 32}, {16, 16}, {8, 32}};
  if (dimensions == 3) return {{32, 4, 2}, {64, 4, 1}, {32, 4, 4}, {128, 2, 2}, {8, 8, 4}};
  // A launch that is too small for the device is spread over more compute units by small groups.
  if (subject.items() < subject.enough_items() / 8) return {{128}, {64}, {32}, {16}, {8}, {4}, {2}};
  return {{256}, {512}, {128}, {1024}, {64}};
}

Offers offer_local_sizes(const Subject& subject) {
  const Nest& nest = subject.nest;
  if (!subject.has_free_launch()) return {};
  LaunchPlan plan = nest.plan();
  drop_unused_sides(nest, plan);
  Offers offers;
  for (const GroupSides& sides : groups_to_try(subject, plan.sides.size())) {
    Offer offer{.at = &nest.kernel, .plan = plan};
    fit_groups(nest, offer.plan, sides);
    offer.variant = group_text(offer.plan);
    int64_t items = 1;
    for (const LaunchPlan::Side& side : offer.plan.sides)
      items *= nest.in_launch(side.count).value_or(1);
    offer.text = fmt::format("Launch it with local size {}{}.", offer.variant,
                             4 * items > 3 * subject.items()
                                 ? ""
                                 : fmt::format(", and only the {} work-items that pass its guard",
                                               format_whole(static_cast<uint64_t>(items))));
    if (fits_device(subject, offer.plan) &&
        std::ranges::count(offers, offer.variant, &Offer::variant) == 0)
      offers.push_back(std::move(offer));
  }
  return offers;
}

Offers offer_swapped_dimensions(const Subject& subject) {
  const Nest& nest = subject.nest;
  const auto count_along = [&](size_t d) {
    return std::ranges::count_if(nest.touches, [&](const Touch& touch) {
      return runs_along(touch, Nest::id_symbol(d)) && touch.index->has(Nest::id_symbol(1 - d));
    });
  };
  Offer offer{.at = &nest.kernel, .plan = nest.plan()};
  if (!subject.has_free_launch() || offer.plan.sides.size() < 2 || count_along(1) == 0 ||
      count_along(1) < count_along(0))
    return {};
  fit_groups(nest, offer.plan, {8, 32, 1});
  std::swap(offer.plan.sides[0], offer.plan.sides[1]);
  move_dimensions(nest, offer.edits, [](size_t d) { return d < 2 ? 1 - d : d; });
  offer.at = calls_of(nest, "get_global_id", 1).at(0);
  offer.text =
      "Swap the first two dimensions, so that neighbouring work-items touch neighbouring elements.";
  return fits_device(subject, offer.plan) ? Offers{offer} : Offers();
}

Offers offer_several_places(const Subject& subject) {
  const Nest& nest = subject.nest;
  LaunchPlan plan = nest.plan();
  drop_unused_sides(nest, plan);
  if (!subject.has_free_launch() || subject.on_cpu() ||
      subject.items() < 2 * subject.enough_items())
    return {};
  struct Shape {
    GroupSides group;
    size_t side;
    int64_t parts;
  };
  const std::vector<Shape> shapes =
      plan.sides.size() == 1
          ? std::vector<Shape>{{{256}, 0, 4}, {{256}, 0, 2}, {{256}, 0, 8}}
          : std::vector<Shape>{{{64, 4, 1}, 1, 4},  {{128, 1, 1}, 1, 4}, {{128, 2, 1}, 1, 2},
                               {{128, 1, 1}, 1, 8}, {{64, 4, 1}, 0, 4},  {{128, 2, 1}, 0, 2}};
  Offers offers;
  for (const auto& [group, side, parts] : shapes) {
    Offer offer{.at = &nest.kernel, .plan = plan};
    fit_groups(nest, offer.plan, group);
    Code code(*nest.source, nest.kernel);
    if (!fit_side(nest, offer.plan, side, offer.plan.sides[side].group, parts) ||
        !fits_device(subject, offer.plan) || !write_in_parts(nest, code, offer.plan, side, {}))
      continue;
    require_group(nest, offer);
    code.finish(offer.edits);
    offer.variant = fmt::format("{} {} {}", group_text(offer.plan), side, parts);
    offer.text = fmt::format(
        "Let each work-item do the work of {}, so that fewer groups start and more loads are under "
        "way at once.",
        parts);
    offers.push_back(std::move(offer));
  }
  return offers;
}

}  // namespace

const Rewrite other_local_size{"local-size",
                               "other local sizes",
                               Rewrite::Stage::groups,
                               "local-size global-size idle-range",
                               offer_local_sizes,
                               false,
                               true};
const Rewrite swapped_dimensions{"swap-dimensions", "swapping the dimensions",
                                 Rewrite::Stage::range, "swapped-dimensions uncoalesced",
                                 offer_swapped_dimensions};
const Rewrite several_places{"more-per-item",
                             "more work in each work-item",
                             Rewrite::Stage::groups,
                             "little-work-per-item repeated-loads",
                             offer_several_places,
                             false,
                             true};

}  // namespace embers
