// What the simulator's plugin counts. The plugin includes this too, so it is C++17 and stands
// alone.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace embers {

// One instruction of a kernel, with sums over the warps that were simulated.
struct Site {
  enum class Kind {
    operation,
    load,
    store,
    atomic,
    bulk
  };  // bulk is an image's, or a group's copy
  enum class Space { none, global, constant, local, own };

  Kind kind = Kind::operation;
  std::string file;
  int line = 0;
  int column = 0;
  std::string name;  // of the operation or built-in function, or of the array
  bool is_real = false;
  int bits = 0;
  int width = 1;             // of a vector
  bool by_constant = false;  // its second operand is one

  double warps = 0;       // times that a warp ran it
  double lanes = 0;       // times that a work-item did
  double idle_slots = 0;  // of the lanes that this branch left waiting, in whole warps

  Space space = Space::none;
  int address_line = 0;  // where its subscript is, if that is known
  int address_column = 0;
  bool in_struct = false;
  uint64_t bytes = 0;  // for one work-item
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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, kind, file, line, column, name, is_real, bits, width,
                                   by_constant, warps, lanes, idle_slots, space, address_line,
                                   address_column, in_struct, bytes, array_bytes, passes, fewest,
                                   sectors, repeats, stride, stride_share)

struct Counts {
  std::vector<Site> sites;
  uint64_t items = 0;       // that were simulated
  bool is_partial = false;  // some of them were stopped before their end
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, sites, items, is_partial)

}  // namespace embers
