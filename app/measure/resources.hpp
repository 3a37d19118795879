// What a launch takes of a compute unit, and so how many of its work-groups run there at once.
#pragma once

#include <cstdint>
#include <optional>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {

// Stands for a null local size, which leaves the choice to the driver.
constexpr size_t driver_local_size = 0;

inline std::string local_size_name(size_t size) {
  return size == driver_local_size ? "driver" : std::to_string(size);
}

// What one compute unit can hold.
struct UnitLimits {
  size_t warps = 0;
  size_t groups = 0;
  uint64_t local_bytes = 0;
  uint64_t local_grain = 1;     // a group's local memory is rounded up to this
  uint64_t reserved_bytes = 0;  // of local memory, which the driver adds to each group
};

constexpr uint64_t unit_registers = 65536;  // in each of those below

// By compute capability. Empty for one that is not in the table.
std::optional<UnitLimits> nvidia_unit(uint32_t major, uint32_t minor);

// What the driver's compiler made of a kernel. Each is empty where it does not tell.
struct RegisterUse {
  std::optional<uint64_t> registers;  // of one work-item
  std::optional<uint64_t> spill_bytes;
};

struct Occupancy {
  enum class Limit { warps, groups, local_memory, registers };
  size_t groups = 0;  // on one compute unit; 0 if not even one fits
  size_t warps_each = 1;
  size_t most_warps = 1;
  Limit limited_by = Limit::warps;

  size_t warps() const { return groups * warps_each; }
  double share() const { return static_cast<double>(warps()) / static_cast<double>(most_warps); }
};
constexpr auto names_of(Occupancy::Limit /*kind*/) {
  return name_list("warps", "groups", "local-memory", "registers");
}

struct Resources : RegisterUse {
  uint64_t local_bytes = 0;                // of one work-group, its arguments included
  size_t group_items = driver_local_size;  // OpenCL does not reveal the driver's choice
  uint64_t groups = 0;                     // in the launch
  size_t lanes = 1;                        // work-items that run together
  uint32_t compute_units = 1;
  bool on_cpu = false;
  std::optional<UnitLimits> unit;

  // Empty unless the unit's limits, the registers and the local size are all known.
  std::optional<Occupancy> occupancy() const;
  size_t warps_each() const { return divide_up(group_items, lanes); }
  // Registers go to whole warps, in blocks.
  uint64_t warp_registers() const {
    return round_up(std::max<uint64_t>(registers.value_or(0), 1) * lanes, 256);
  }
  size_t idle_lanes() const { return warps_each() * lanes - group_items; }
};

}  // namespace embers
