#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <deque>
#include <unordered_map>

#include "kernel/counting/plugin/sites.hpp"

namespace embers {

// Oclgrind runs work-items one after another. This puts them back into warps: two neighbours run an
// instruction together if they reach it through the same calls, in the same turn of each loop.
class WarpCounter {
 public:
  WarpCounter(size_t warp_lanes, size_t segment_bytes)
      : warp_lanes_(warp_lanes), segment_bytes_(segment_bytes) {}

  void begin_group(const oclgrind::WorkGroup& group);

  // Whether this work-item's next instruction is the first of another warp's turn.
  bool changes_warp(const oclgrind::WorkItem& item) const {
    return !steps_.empty() && index_of(item) / warp_lanes_ != warp_;
  }

  // Returns how many instructions the work-item has now run.
  uint64_t executed(const oclgrind::WorkItem& item, const llvm::Instruction& instruction);
  void accessed(const MemoryAccess& access);
  void finished(const oclgrind::WorkItem& item) { items_[index_of(item)].has_ended = true; }

  // Adds up the present warp. Call at each barrier.
  void flush();

  // Of all the groups so far.
  Counts end_group();

 private:
  // Instructions that always run one after another.
  struct Stretch {
    std::vector<Site*> operations;
    const llvm::Instruction* last = nullptr;
    Site* branch = nullptr;
    double slots = 0;
  };
  // One run of a stretch by a warp.
  struct Step {
    const Stretch* stretch;
    int previous;
    uint64_t lanes = 0;  // a bit for each
    int split = -1;      // the latest step whose branch left lanes behind that have not come back
  };
  struct Frame {
    const llvm::Loop* loop;  // null for a call
    uint64_t context;
  };
  struct Item {
    std::vector<Frame> frames;
    const Stretch* stretch = nullptr;  // null between two
    int step = -1;
    uint64_t instructions = 0;
    bool has_ended = false;
  };
  struct Traffic {
    std::optional<Site> site;
    std::unordered_map<int64_t, uint32_t> strides;
  };
  struct Touch {
    int step;
    Traffic* traffic;
    size_t lane;
    size_t address;
  };

  size_t index_of(const oclgrind::WorkItem& item) const;
  Item& enter(const oclgrind::WorkItem& item, const llvm::Instruction& instruction);
  void follow_loops(Item& item, const llvm::BasicBlock& block);
  const Stretch& stretch_from(const llvm::Instruction& first);
  void count_steps();
  void count_touches(const Touch* first, const Touch* end);

  size_t warp_lanes_;
  size_t segment_bytes_;
  oclgrind::Size3 group_size_;
  std::vector<Item> items_;
  std::unordered_map<size_t, size_t> first_users_;  // of each address, in this group

  size_t warp_ = 0;
  std::vector<Step> steps_;
  std::unordered_map<uint64_t, int> step_places_;
  std::vector<Touch> touches_;

  std::map<const llvm::Function*, llvm::LoopInfo> loops_;
  std::unordered_map<const llvm::Instruction*, Stretch> stretches_;
  std::deque<Site> operations_;
  std::map<std::tuple<const llvm::Instruction*, size_t, bool>, Traffic> traffic_;
  Counts totals_;
};

}  // namespace embers
