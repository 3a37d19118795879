// What is counted of a kernel.
#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "kernel/source/space.hpp"

namespace embers {

// How a device puts the accesses of neighbouring work-items together.
struct WarpShape {
  size_t lanes = 32;
  size_t segment_bytes = 128;
  size_t banks = 32;       // 0 where local memory is only a part of global memory
  size_t bank_lanes = 32;  // that can meet in a bank
};

// One operation or access of a kernel, with sums over the whole range. `lanes` is counted in every
// work-item, and the other sums are scaled up from a sample of work-groups.
struct Site {
  enum class Kind {
    operation,
    load,
    store,
    atomic,
    bulk
  };  // bulk is an image's, or a group's copy

  Kind kind = Kind::operation;
  std::string file;
  int line = 0;
  size_t node = 0;   // in the kernel's Source
  std::string name;  // an operator's sign, a built-in function, or the array
  bool is_real = false;
  int bits = 0;
  int width = 1;             // of a vector
  bool by_constant = false;  // its last operand is one
  int whole_power = 0;       // the exponent of a power, if that is small and whole

  double warps = 0;       // times that a warp ran it
  double lanes = 0;       // times that a work-item did
  double idle_slots = 0;  // of the lanes that this branch left waiting, in whole warps

  Space space = Space::none;
  bool in_struct = false;
  bool accumulates = false;  // a store to one place in every turn of a loop
  uint64_t bytes = 0;        // for one work-item
  uint64_t array_bytes = 0;
  double passes = 0;   // segments of global memory, turns of local memory, or private addresses
  double fewest = 0;   // passes that the same data could take
  double sectors = 0;  // of `sector_bytes`, which is the least that a GPU's memory moves
  // Loads or atomics at an address that another work-item has used: one of the group in global
  // memory, or of the warp in local memory.
  double repeats = 0;
  int64_t stride = 0;  // the most usual distance in bytes from one work-item to the next
  double stride_share = 0;
};

constexpr uint64_t sector_bytes = 32;

inline bool is_branch(const Site& site) {
  return site.kind == Site::Kind::operation && (site.name == "branch" || site.name == "loop");
}

struct Counts {
  std::vector<Site> sites;
  uint64_t items = 0;
  bool is_partial = false;   // long loops were cut short
  uint64_t moved_bytes = 0;  // what is read, and what is written, each once
  uint64_t touched_bytes = 0;
  // Those that write to a buffer or an image, and the box of work-groups around them.
  uint64_t busy_items = 0;
  std::array<uint64_t, 3> first_busy_group{}, last_busy_group{};
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WarpShape, lanes, segment_bytes, banks, bank_lanes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, kind, file, line, node, name, is_real, bits, width,
                                   by_constant, whole_power, warps, lanes, idle_slots, space,
                                   in_struct, accumulates, bytes, array_bytes, passes, fewest,
                                   sectors, repeats, stride, stride_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, sites, items, is_partial, moved_bytes, touched_bytes,
                                   busy_items, first_busy_group, last_busy_group)

}  // namespace embers
