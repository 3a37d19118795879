// What a run with probes is asked, and what it answers.
#pragma once

#include "base/system/child_link.hpp"
#include "kernel/counting/site.hpp"
#include "measure/verdict/finding.hpp"

namespace embers {

struct ProbeRequest {
  double seconds = 1;      // after about which long loops are cut short
  size_t most_groups = 0;  // that are traced, for their races and barriers
  bool counts = false;
  WarpShape warp;
  bool skips_barriers = false;  // so that one which not all reach cannot crash the driver
};

struct KernelError {
  std::string id;
  Place place;
  std::string text;
};

// An access outside its array.
struct Stray {
  Place place;
  std::string name;
  Space space = Space::global;
  bool writes = false;
  bool is_before = false;
  uint64_t size = 0;      // 0 in an image
  uint64_t distance = 0;  // to its far byte, for the nearest; 0 if that is too far to tell
  uint64_t array_bytes = 0;

  // "it writes past the end of 'tile' at k.cl:5 (...)."
  std::string text() const;
};

struct Probed {
  bool has_run = false;             // else the driver refuses the launch
  bool is_cut = false;              // some loops were cut short
  bool follows_size = false;        // another local size may touch other places
  std::string unchecked;            // the place of an access that has no probe
  std::vector<Stray> strays;        // the first, if there is one
  std::vector<KernelError> errors;  // that one too
  Counts counts;
  Place cut_loop;  // where a work-item was when it was cut short
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeRequest, seconds, most_groups, counts, warp, skips_barriers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelError, id, place, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stray, place, name, space, writes, is_before, size, distance,
                                   array_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probed, has_run, is_cut, follows_size, unchecked, strays, errors,
                                   counts, cut_loop)

}  // namespace embers
