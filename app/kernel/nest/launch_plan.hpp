// How a rewritten kernel is launched, and what it assumes. Both are formulas of the old launch, so
// that the layer of `profile` can apply them to any launch. It needs no library, for that reason.
#pragma once

#include <array>

#include "base/polynomial.hpp"

namespace embers {

// The symbols of a launch are these, and the names of its arguments that are whole numbers.
inline std::string old_size_symbol(size_t dimension) {
  return "global" + std::to_string(dimension);
}
inline std::string bytes_symbol(const std::string& buffer) { return "bytes(" + buffer + ")"; }

struct LaunchPlan {
  struct Side {
    Polynomial count;      // of the places that there are to work on
    int64_t group = 0;     // the local size; 0 while that is the old launch's
    int64_t per_item = 1;  // places of one work-item
    bool is_guarded =
        false;  // the kernel does nothing past `count`, so the last group may go past it

    int64_t per_group() const { return std::max<int64_t>(group, 1) * per_item; }
    bool operator==(const Side&) const = default;
  };
  struct Sizes {
    std::array<size_t, 3> global{}, local{};  // 0 in the dimensions that it lacks
  };

  std::vector<Side> sides;
  std::vector<Polynomial> conditions;  // none may be negative
  std::set<std::string> apart;         // buffers that no other argument may overlap
  SymbolValues constants;              // of the macros that these formulas name
  size_t old_dimensions = 1;

  bool keeps_launch() const { return sides.front().group == 0; }
  void assume(const Polynomial& condition) {
    if (std::ranges::count(conditions, condition) == 0) conditions.push_back(condition);
  }

  // Empty if it does not hold for a launch with these values. The caller checks `apart`.
  std::optional<Sizes> sizes(SymbolValues values) const {
    values.insert(constants.begin(), constants.end());
    for (const Polynomial& condition : conditions) {
      if (condition.value(values).value_or(-1) < 0) return std::nullopt;
    }
    Sizes found;
    for (size_t d = 0; d < sides.size(); ++d) {
      const Side& side = sides[d];
      const int64_t count = side.count.value(values).value_or(0);
      if (count < 1 || (!side.is_guarded && count % side.per_group() != 0)) return std::nullopt;
      const int64_t groups = (count + side.per_group() - 1) / side.per_group();
      found.global.at(d) = static_cast<size_t>(groups * std::max<int64_t>(side.group, 1));
      found.local.at(d) = static_cast<size_t>(side.group);
    }
    return found;
  }
};

}  // namespace embers
