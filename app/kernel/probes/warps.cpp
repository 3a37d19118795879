// Puts traced work-items back into warps. Two neighbours run a block together if they reach it
// through the same calls, in the same turn of each loop.
#include <algorithm>
#include <bit>
#include <unordered_map>

#include "kernel/counting/prices.hpp"
#include "kernel/probes/traces.hpp"

namespace embers {
namespace {

constexpr uint64_t bank_bytes = 4;
constexpr uint64_t widest_load_bytes = 16;

// The pieces of `unit` bytes that hold `bytes` from each of these sorted addresses.
std::vector<uint64_t> units_of(const std::vector<uint64_t>& addresses, uint64_t bytes,
                               uint64_t unit) {
  std::vector<uint64_t> units;
  for (const uint64_t address : addresses) {
    for (uint64_t piece = address / unit; piece <= (address + bytes - 1) / unit; ++piece) {
      if (units.empty() || piece > units.back()) units.push_back(piece);
    }
  }
  return units;
}

void count_banks(const std::vector<uint64_t>& addresses, size_t banks, Site& site) {
  const std::vector<uint64_t> words = units_of(addresses, site.bytes, bank_bytes);
  std::vector<size_t> asked(banks);
  for (const uint64_t word : words) ++asked[word % banks];
  site.passes += static_cast<double>(std::ranges::max(asked));
  site.fewest += static_cast<double>(divide_up(words.size(), banks));
}

void count_segments(const std::vector<uint64_t>& addresses, uint64_t segment_bytes, Site& site) {
  // A large struct is loaded piece by piece.
  const uint64_t each = site.in_struct ? std::min(site.bytes, widest_load_bytes) : site.bytes;
  const uint64_t pieces = divide_up(site.bytes, each);
  size_t runs = 1;
  for (size_t i = 1; i < addresses.size(); ++i)
    runs += addresses[i] > addresses[i - 1] + each ? 1 : 0;
  const uint64_t bytes = addresses.size() * each;
  const uint64_t segments = units_of(addresses, each, segment_bytes).size();
  // Rows of a narrow work-group, or a start that is not aligned, waste little.
  const uint64_t fewest =
      runs == 1 || bytes / runs >= sector_bytes ? segments : divide_up(bytes, segment_bytes);
  site.passes += static_cast<double>(pieces * segments);
  site.fewest += static_cast<double>(pieces * fewest);
  site.sectors += static_cast<double>(units_of(addresses, site.bytes, sector_bytes).size());
}

class WarpCounter {
 public:
  WarpCounter(const Traces& traces, WarpShape warp)
      : traces_(traces), plan_(traces.plan), warp_(warp), block_slots_(plan_.blocks.size()) {
    sample_.blocks.resize(plan_.blocks.size());
    for (const Operation& operation : plan_.operations)
      block_slots_[operation.hoisted_to] +=
          plain_slots(operation.site) + costly_slots(operation.site);
    for (const Probe& probe : plan_.probes) block_slots_[probe.block] += 1;
  }

  WarpSample count() {
    for (const GroupTrace& group : traces_.groups) {
      first_users_.clear();
      for (size_t first = 0; first < group.size(); first += warp_.lanes) {
        steps_.assign(1, {});
        for (size_t item = first; item < std::min(first + warp_.lanes, group.size()); ++item)
          follow(group[item], item);
        count_steps();
        count_touches();
      }
    }
    for (auto& [key, site] : sample_.accesses) {
      double pairs = 0;
      for (const auto& [stride, count] : strides_[&site]) {
        pairs += count;
        if (count > site.stride_share)
          std::tie(site.stride, site.stride_share) = std::pair(stride, count);
      }
      site.stride_share /= std::max(pairs, 1.0);
    }
    return std::move(sample_);
  }

 private:
  // One run of a block by a warp.
  struct Step {
    int block = -1;
    size_t parent = 0;
    uint64_t lanes = 0;                               // a bit for each that ran it
    uint64_t unfinished = 0;                          // for each whose trace ends within it
    double slots = 0;                                 // with those of the steps within it
    std::vector<std::pair<int, size_t>> first_inner;  // by block
    size_t next_turn = 0;
  };
  struct Touch {
    size_t step;
    size_t probe;
    size_t root;
    size_t lane;
    uint64_t offset;
    auto operator<=>(const Touch&) const =
        default;  // NOLINT(modernize-use-nullptr): it mistakes the 0
  };

  size_t step_within(size_t parent, int block, size_t previous) {
    const bool is_again = previous != 0 && steps_[previous].parent == parent;
    if (is_again && steps_[previous].next_turn != 0) return steps_[previous].next_turn;
    auto& inner = steps_[parent].first_inner;
    const auto found = std::ranges::find(inner, block, &std::pair<int, size_t>::first);
    if (!is_again && found != inner.end()) return found->second;
    if (is_again) steps_[previous].next_turn = steps_.size();
    if (!is_again) inner.emplace_back(block, steps_.size());
    steps_.push_back({block, parent});
    return steps_.size() - 1;
  }

  // A goto may lead into a block that is not open.
  size_t open_step(size_t step, int block) const {
    size_t outer = step;
    while (outer != 0 && steps_[outer].block != block) outer = steps_[outer].parent;
    return outer != 0 ? outer : step;
  }

  void follow(const ItemTrace& trace, size_t item) {
    const size_t lane = item % warp_.lanes;
    std::vector<size_t> latest(plan_.blocks.size());
    size_t step = 0;
    for (const TraceEvent event : trace.events) {
      if (event.kind() == TraceEvent::block) {
        const auto block = static_cast<int>(event.id());
        step = latest[block] =
            step_within(open_step(step, plan_.blocks[block].parent), block, latest[block]);
        steps_[step].lanes |= uint64_t{1} << lane;
      }
      if (event.kind() != TraceEvent::access) continue;
      const Probe& probe = plan_.probes[event.id()];
      step = open_step(step, probe.block);
      touches_.push_back({step, event.id(), event.root(), lane, event.number()});
      if (probe.site.space == Space::global && probe.access.reads &&
          first_users_.try_emplace(event.number() << 8 | event.root(), item).first->second != item)
        site_of(event.id(), event.root()).repeats += 1;
    }
    for (; !trace.is_whole && step != 0; step = steps_[step].parent)
      steps_[step].unfinished |= uint64_t{1} << lane;
  }

  Site& site_of(size_t probe, size_t root) {
    const auto [entry, is_new] =
        sample_.accesses.try_emplace({probe, root}, plan_.probes[probe].site);
    if (is_new) entry->second.bytes = std::max<uint64_t>(traces_.sizes[probe], 1);
    return entry->second;
  }

  void count_steps() {
    for (size_t i = steps_.size(); i-- > 1;) {
      Step& step = steps_[i];
      Step& parent = steps_[step.parent];
      parent.slots += step.slots += block_slots_[step.block];
      WarpSample::Entries& entries = sample_.blocks[step.block];
      entries.warps += 1;
      entries.lanes += std::popcount(step.lanes);
      entries.idle_slots += step.slots *
                            std::popcount(parent.lanes & ~parent.unfinished & ~step.lanes) /
                            static_cast<double>(warp_.lanes);
    }
  }

  static std::vector<uint64_t> distinct_offsets(std::span<const Touch> touches) {
    std::vector<uint64_t> offsets(touches.size());
    std::ranges::transform(touches, offsets.begin(), &Touch::offset);
    std::ranges::sort(offsets);
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    return offsets;
  }

  void count_instruction(std::span<const Touch> touches) {
    Site& site = site_of(touches[0].probe, touches[0].root);
    auto& strides = strides_[&site];
    for (size_t i = 1; i < touches.size(); ++i) {
      if (touches[i].lane == touches[i - 1].lane + 1)
        ++strides[static_cast<int64_t>(touches[i].offset - touches[i - 1].offset)];
    }
    site.warps += 1;
    site.lanes += static_cast<double>(touches.size());
    const std::vector<uint64_t> offsets = distinct_offsets(touches);
    if (site.space == Space::own) {
      site.passes += static_cast<double>(offsets.size());
      site.fewest += 1;
    } else if (site.space != Space::local) {
      count_segments(offsets, warp_.segment_bytes, site);
    } else if (site.kind == Site::Kind::atomic) {
      site.repeats += static_cast<double>(touches.size() - offsets.size());
    }
    while (site.space == Space::local && warp_.banks > 0 && !touches.empty()) {
      const auto together =
          static_cast<size_t>(std::ranges::count_if(touches, [&](const Touch& touch) {
            return touch.lane / warp_.bank_lanes == touches[0].lane / warp_.bank_lanes;
          }));
      count_banks(distinct_offsets(touches.first(together)), warp_.banks, site);
      touches = touches.subspan(together);
    }
  }

  void count_touches() {
    std::ranges::sort(touches_);
    for (auto first = touches_.begin(); first != touches_.end();) {
      const auto end = std::find_if(first, touches_.end(), [&](const Touch& touch) {
        return std::tie(touch.step, touch.probe, touch.root) !=
               std::tie(first->step, first->probe, first->root);
      });
      count_instruction({std::exchange(first, end), end});
    }
    touches_.clear();
  }

  const Traces& traces_;
  const ProbePlan& plan_;
  WarpShape warp_;
  std::vector<double> block_slots_;
  WarpSample sample_;
  std::unordered_map<const Site*, std::unordered_map<int64_t, uint32_t>> strides_;
  std::unordered_map<uint64_t, size_t> first_users_;  // of each address, in this group
  std::vector<Step> steps_;                           // of this warp; the first stands for none
  std::vector<Touch> touches_;
};

}  // namespace

WarpSample sample_warps(const Traces& traces, WarpShape warp) {
  return WarpCounter(traces, warp).count();
}

}  // namespace embers
