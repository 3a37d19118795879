// What the host and kernels/probes.cl agree on.
#pragma once

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "kernel/probes/plan.hpp"

namespace embers {

// One word of a work-item's trace.
struct TraceEvent {
  enum Kind : uint8_t { end, block, way, access, value, barrier, lane_barrier, cut };

  Kind kind() const { return static_cast<Kind>(bits >> 61); }
  size_t id() const { return bits >> 42 & most_ids; }  // of its block, probe or barrier
  size_t root() const { return bits >> 34 & 255; }
  uint64_t number() const { return bits & ((uint64_t{1} << 34) - 1); }  // an offset, or a value

  static constexpr size_t most_ids = (1 << 19) - 1;
  uint64_t bits;
};

// Where each part of the buffer of words lies, in which the host asks and the probes answer.
struct Book {
  enum Word : uint16_t {
    turns,
    outer_turns,
    inner_turns,
    room,
    traced_items,
    counts,
    stripes,
    lanes_apart,
    is_cut,
    stray,
    busy_box,     // the least and the greatest group in each dimension
    chosen = 16,  // a group and its first place in the trace, at that group modulo `choices`
  };
  enum Flag : uint8_t {
    reads = 1,
    writes = 2,
    traced = 4,
    sinks = 8
  };  // the first two of buffers only
  static constexpr size_t choices = 251;
  static constexpr size_t most_roots = 255;
  static constexpr size_t sink_words = 64 * kibi;

  explicit Book(const ProbePlan& plan)
      : probe_table(root_table + 4 * plan.roots.size()),
        witnesses(probe_table + 3 * plan.probes.size()),
        sink(round_up(witnesses + plan.blocks.size(), 64)),
        stripe_words(round_up(2 * plan.blocks.size(), 16)) {}

  std::string macros() const {
    std::string text;
    // clang-format off
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, size_t>>{
        {"TURNS", turns}, {"OUTER_TURNS", outer_turns}, {"INNER_TURNS", inner_turns}, {"ROOM", room},
        {"TRACED_ITEMS", traced_items}, {"COUNTS", counts}, {"STRIPES", stripes},
        {"LANES_APART", lanes_apart}, {"IS_CUT", is_cut}, {"STRAY", stray}, {"BUSY_BOX", busy_box},
        {"CHOSEN", chosen}, {"CHOICES", choices}, {"ROOT_TABLE", root_table},
        {"PROBE_TABLE", probe_table}, {"WITNESSES", witnesses}, {"SINK", sink},
        {"STRIPE_WORDS", stripe_words}, {"READS", reads}, {"WRITES", writes}, {"TRACED", traced},
        {"SINKS", sinks}, {"END", TraceEvent::end}, {"BLOCK", TraceEvent::block},
        {"WAY", TraceEvent::way}, {"ACCESS", TraceEvent::access}, {"VALUE", TraceEvent::value},
        {"BARRIER", TraceEvent::barrier}, {"LANE_BARRIER", TraceEvent::lane_barrier},
        {"CUT", TraceEvent::cut}})
      text += fmt::format("#define EMBERS_{} {}\n", name, value);
    // clang-format on
    return text;
  }

  size_t root_table = chosen + 2 * choices;  // two longs each: its bytes, and its place in the map
  size_t probe_table;  // its size, and its nearest strays before the start and past the end
  size_t witnesses;    // a group that entered each block
  size_t sink;
  size_t stripe_words;
};

}  // namespace embers
