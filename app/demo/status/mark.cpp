#include "demo/status/mark.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace embers {

std::string Mark::label() const {
  std::vector<std::string> parts(changes.size());
  std::ranges::transform(changes, parts.begin(), [](const SettingChange& change) {
    return change.to.empty() ? change.what
                             : fmt::format("{} {} to {}", change.what, change.from, change.to);
  });
  return fmt::format("{}", fmt::join(parts, ", "));
}

const SettingChange* Mark::find(std::string_view what) const {
  const auto found = std::ranges::find(changes, what, &SettingChange::what);
  return found == changes.end() ? nullptr : &*found;
}

bool Mark::incidental() const {
  return std::ranges::all_of(changes,
                             [](const SettingChange& change) {
                               return change.kind >= SettingChange::Kind::incidental;
                             }) ||
         has(SettingChange::Kind::scene);
}

Effect Mark::effect_on(Timing timing) const {
  const Stats& then = before[timing];
  const Stats& now = after[timing];
  if (incidental() || then.median <= 0 || now.median <= 0) return {};
  if (!(flaw_before + flaw_after).empty()) return {Effect::Kind::none, "not comparable"};
  // Frames in a row are alike, so the middle halves are a safer test than the medians' intervals.
  const double ratio = now.median / then.median;
  if ((now.p25 <= then.p75 && then.p25 <= now.p75) || std::max(ratio, 1 / ratio) < 1.015)
    return {Effect::Kind::none, "no clear change"};
  return {ratio > 1.1 ? Effect::Kind::slower
                      : (ratio < 1 / 1.1 ? Effect::Kind::faster : Effect::Kind::none),
          format_change(ratio)};
}

}  // namespace embers
