// Rough prices on a GPU, in slots: the time in which a warp issues one plain instruction. They rank
// suspects, and can only lower a gain that was measured.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "kernel/counting/site.hpp"

namespace embers {

constexpr double sector_slots = 10;
constexpr double bank_turn_slots = 4;
constexpr double atomic_slots = 16;  // for each lane, where many meet
constexpr double double_slots = 16;  // 2 on a data-centre card, 32 or 64 on a desktop's

struct CostlyFunction {
  std::string_view name;
  double slots;
  std::string_view native;  // the hardware's approximation; empty if it has none
  int arguments = 1;
};

// clang-format off
inline constexpr std::array<CostlyFunction, 35> costly_functions{{
    {"pow", 70, "native_powr", 2}, {"powr", 60, "native_powr", 2}, {"pown", 60, "native_powr", 2},
    {"exp", 10, "native_exp"}, {"exp2", 6, "native_exp2"}, {"exp10", 12, "native_exp10"},
    {"log", 20, "native_log"}, {"log2", 20, "native_log2"}, {"log10", 22, "native_log10"},
    {"sin", 25, "native_sin"}, {"cos", 25, "native_cos"}, {"tan", 35, "native_tan"},
    {"sqrt", 8, "native_sqrt"}, {"rsqrt", 6, "native_rsqrt"}, {"sincos", 35, "", 2},
    {"asin", 25, ""}, {"acos", 25, ""}, {"atan", 25, ""}, {"atan2", 45, "", 2},
    {"sinh", 25, ""}, {"cosh", 20, ""}, {"tanh", 20, ""}, {"asinh", 45, ""}, {"acosh", 45, ""},
    {"erf", 25, ""}, {"erfc", 45, ""}, {"tgamma", 90, ""}, {"lgamma", 90, ""}, {"cbrt", 20, ""},
    {"fmod", 40, "", 2}, {"remainder", 45, "", 2}, {"hypot", 25, "", 2}, {"rootn", 70, "", 2},
    {"log1p", 22, ""}, {"expm1", 20, ""}}};
// clang-format on

inline const CostlyFunction* find_costly(std::string_view name) {
  const auto found = std::find_if(costly_functions.begin(), costly_functions.end(),
                                  [&](const CostlyFunction& entry) { return entry.name == name; });
  return found == costly_functions.end() ? nullptr : &*found;
}

inline bool is_division(const Site& site) {
  return site.kind == Site::Kind::operation && (site.name == "/" || site.name == "%");
}

// Of a division or a function, beyond what a plain instruction takes; 0 for all else.
inline double costly_slots(const Site& site) {
  if (site.kind != Site::Kind::operation) return 0;
  if (is_division(site) && !site.by_constant)
    return site.width * (site.is_real ? 6 : (site.bits > 32 ? 80 : 20));
  const CostlyFunction* function = find_costly(site.name);
  return function != nullptr ? site.width * function->slots : 0;
}

inline double plain_slots(const Site& site) {
  if (site.kind != Site::Kind::operation) return 1;
  if (is_branch(site) || site.name == "compare" || site.name == "step")
    return 0.25;  // unrolling removes most
  return site.width * (site.name.starts_with("native_") ? 4 : 1);
}

}  // namespace embers
