#include "measure/resources.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace embers {

// From NVIDIA's "Technical Specifications per Compute Capability" and its occupancy calculator.
std::optional<UnitLimits> nvidia_unit(uint32_t major, uint32_t minor) {
  struct Row {
    uint32_t capability, warps, groups, local_kib;
  };
  constexpr auto rows = std::to_array<Row>({{50, 64, 32, 64},
                                            {52, 64, 32, 96},
                                            {61, 64, 32, 96},
                                            {70, 64, 32, 96},
                                            {75, 32, 16, 64},
                                            {80, 64, 32, 164},
                                            {86, 48, 16, 100},
                                            {87, 48, 16, 164},
                                            {89, 48, 24, 100},
                                            {90, 64, 32, 228},
                                            {100, 64, 32, 228},
                                            {120, 48, 24, 100}});
  for (const Row& row : rows) {
    if (row.capability == 10 * major + minor)
      return UnitLimits{row.warps, row.groups, row.local_kib * kibi, major < 8 ? 256U : 128U,
                        major < 8 ? 0 : kibi};
  }
  return std::nullopt;
}

std::optional<Occupancy> Resources::occupancy() const {
  if (!unit || !registers || group_items == driver_local_size) return std::nullopt;
  // Each quarter of a unit has its own registers.
  const uint64_t register_warps = 4 * (unit_registers / 4 / warp_registers());
  const uint64_t local_each = round_up(local_bytes + unit->reserved_bytes, unit->local_grain);

  using Limit = Occupancy::Limit;
  using Room = std::pair<uint64_t, Limit>;
  const auto [fitting, limit] =
      std::min({Room(unit->warps / warps_each(), Limit::warps), Room(unit->groups, Limit::groups),
                Room(unit->local_bytes / std::max<uint64_t>(local_each, 1), Limit::local_memory),
                Room(register_warps / warps_each(), Limit::registers)});
  return Occupancy{fitting, warps_each(), unit->warps, limit};
}

}  // namespace embers
