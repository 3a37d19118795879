// What the traced work-groups of one run did, and what can be read from that.
#pragma once

#include "kernel/probes/book.hpp"
#include "kernel/probes/probed.hpp"

namespace embers {

struct ItemTrace {
  std::vector<TraceEvent> events;
  bool is_whole = false;  // else it ran out of room, or a loop was cut short
};
using GroupTrace = std::vector<ItemTrace>;

// Where a root lies, such that two arguments for one buffer meet.
struct RootPlace {
  uint64_t bytes = 0;
  size_t memory = 0;
  uint64_t start = 0;
};

struct Traces {
  const Source& source;
  const ProbePlan& plan;
  std::vector<GroupTrace> groups;
  std::vector<RootPlace> roots;
  std::vector<uint32_t> sizes;  // of each probe's access; 0 if it was not traced
};

// Sums over the traced warps.
struct WarpSample {
  struct Entries {
    double warps = 0;
    double lanes = 0;
    double idle_slots = 0;  // of the lanes that its branch left waiting
  };

  std::vector<Entries> blocks;
  std::map<std::pair<size_t, size_t>, Site> accesses;  // by probe and root
};

WarpSample sample_warps(const Traces& traces, WarpShape warp);
// A barrier that not all reach, or else the first race on each array.
std::vector<KernelError> find_errors(const Traces& traces);
// Of the whole range, where `entries` is how often each block ran.
std::vector<Site> whole_sites(const Traces& traces, const WarpSample& sample,
                              std::span<const uint64_t> entries, WarpShape warp);

}  // namespace embers
