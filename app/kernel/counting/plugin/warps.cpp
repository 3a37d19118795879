#include "kernel/counting/plugin/warps.hpp"

#include <llvm/IR/Dominators.h>

#include <bitset>

#include "kernel/counting/prices.hpp"

namespace embers {
namespace {

constexpr size_t banks = 32;
constexpr size_t bank_bytes = 4;

uint64_t mixed(uint64_t context, const void* more) {
  const uint64_t bits = (context ^ reinterpret_cast<uintptr_t>(more)) * 0x9e3779b97f4a7c15 + 1;
  return bits ^ bits >> 29;
}

size_t lane_count(uint64_t lanes) { return std::bitset<64>(lanes).count(); }

// The pieces of `unit` bytes that hold `bytes` from each of these sorted addresses.
std::vector<size_t> units_of(const std::vector<size_t>& addresses, size_t bytes, size_t unit) {
  std::vector<size_t> units;
  for (const size_t address : addresses) {
    for (size_t piece = address / unit; piece <= (address + bytes - 1) / unit; ++piece) {
      if (units.empty() || piece > units.back()) units.push_back(piece);
    }
  }
  return units;
}

void count_banks(const std::vector<size_t>& addresses, Site& site) {
  const std::vector<size_t> words = units_of(addresses, site.bytes, bank_bytes);
  std::array<size_t, banks> asked{};
  for (const size_t word : words) ++asked.at(word % banks);
  const size_t fewest = (words.size() + banks - 1) / banks;
  site.passes += static_cast<double>(*std::max_element(asked.begin(), asked.end()));
  site.fewest += static_cast<double>(fewest);
}

void count_segments(const std::vector<size_t>& addresses, size_t segment_bytes, Site& site) {
  size_t runs = 1;
  for (size_t i = 1; i < addresses.size(); ++i)
    runs += addresses[i] > addresses[i - 1] + site.bytes ? 1 : 0;
  const size_t bytes = addresses.size() * site.bytes;
  const size_t segments = units_of(addresses, site.bytes, segment_bytes).size();
  // Rows of a narrow work-group, or a start that is not aligned, waste little.
  const size_t fewest = runs == 1 || bytes / runs >= sector_bytes
                            ? segments
                            : (bytes + segment_bytes - 1) / segment_bytes;
  site.passes += static_cast<double>(segments);
  site.fewest += static_cast<double>(fewest);
  site.sectors += static_cast<double>(units_of(addresses, site.bytes, sector_bytes).size());
}

}  // namespace

void WarpCounter::begin_group(const oclgrind::WorkGroup& group) {
  group_size_ = group.getGroupSize();
  items_.assign(group_size_.x * group_size_.y * group_size_.z, {});
  first_users_.clear();
}

// As the kernel sees it: kernels/one_group.cl turns the order round.
size_t WarpCounter::index_of(const oclgrind::WorkItem& item) const {
  const oclgrind::Size3 id = item.getLocalID();
  return items_.size() - 1 - ((id.z * group_size_.y + id.y) * group_size_.x + id.x);
}

const WarpCounter::Stretch& WarpCounter::stretch_from(const llvm::Instruction& first) {
  Stretch& stretch = stretches_[&first];
  for (const llvm::Instruction* next = &first; stretch.last == nullptr;
       next = next->getNextNode()) {
    if (ends_stretch(*next)) stretch.last = next;
    if (next->mayReadOrWriteMemory() && !llvm::isa<llvm::CallInst>(next)) stretch.slots += 1;
    if (const std::optional<Site> site = operation_site(*next)) {
      stretch.operations.push_back(&operations_.emplace_back(*site));
      stretch.slots += plain_slots(*site) + costly_slots(*site);
      if (next->isTerminator()) stretch.branch = stretch.operations.back();
    }
  }
  return stretch;
}

void WarpCounter::follow_loops(Item& item, const llvm::BasicBlock& block) {
  auto& function = const_cast<llvm::Function&>(*block.getParent());
  const auto [entry, fresh] = loops_.try_emplace(&function);
  if (fresh) entry->second.analyze(llvm::DominatorTree(function));
  std::vector<Frame>& frames = item.frames;
  while (frames.back().loop != nullptr && !frames.back().loop->contains(&block)) frames.pop_back();
  const llvm::Loop* loop = entry->second.getLoopFor(&block);
  if (loop == nullptr || loop->getHeader() != &block) return;
  if (frames.back().loop != loop) frames.push_back({loop, frames.back().context});
  frames.back().context = mixed(frames.back().context, loop);
}

WarpCounter::Item& WarpCounter::enter(const oclgrind::WorkItem& item,
                                      const llvm::Instruction& instruction) {
  const size_t index = index_of(item);
  Item& own = items_[index];
  if (own.stretch != nullptr) return own;
  if (changes_warp(item)) flush();
  warp_ = index / warp_lanes_;
  if (own.frames.empty()) own.frames.push_back({nullptr, 0});
  if (&instruction == &instruction.getParent()->front())
    follow_loops(own, *instruction.getParent());
  own.stretch = &stretch_from(instruction);
  const auto [place, fresh] = step_places_.try_emplace(
      mixed(own.frames.back().context, &instruction), static_cast<int>(steps_.size()));
  if (fresh) steps_.push_back({own.stretch, own.step});
  own.step = place->second;
  steps_[own.step].lanes |= uint64_t{1} << index % warp_lanes_;
  return own;
}

uint64_t WarpCounter::executed(const oclgrind::WorkItem& item,
                               const llvm::Instruction& instruction) {
  Item& own = enter(item, instruction);
  if (&instruction != own.stretch->last) return ++own.instructions;
  own.stretch = nullptr;
  if (llvm::isa<llvm::ReturnInst>(instruction)) {
    while (own.frames.back().loop != nullptr) own.frames.pop_back();
    own.frames.pop_back();
  } else if (!instruction.isTerminator() && item.getState() == oclgrind::WorkItem::READY) {
    own.frames.push_back({nullptr, mixed(own.frames.back().context, &instruction)});
  }
  return ++own.instructions;
}

void WarpCounter::accessed(const MemoryAccess& access) {
  const unsigned space = access.memory.getAddressSpace();
  const bool is_own = space == oclgrind::AddrSpacePrivate;
  const size_t array = is_own ? 0 : access.memory.extractBuffer(access.address);
  const auto [entry, fresh] = traffic_.try_emplace({access.instruction(), array, access.writes});
  std::optional<Site>& site = entry->second.site;
  if (fresh) site = access_site(access);
  if (!site) return;
  if (site->kind == Site::Kind::bulk) {
    site->sectors += static_cast<double>(access.size) / sector_bytes;
    return;
  }
  const size_t index = index_of(*access.item);
  const int step = enter(*access.item, *access.instruction()).step;
  touches_.push_back({step, &entry->second, index % warp_lanes_,
                      is_own ? access.memory.extractOffset(access.address) : access.address});
  if (space == oclgrind::AddrSpaceGlobal && (access.is_atomic || !access.writes))
    site->repeats += first_users_.try_emplace(access.address, index).first->second != index ? 1 : 0;
}

void WarpCounter::count_steps() {
  const auto lanes_at = [&](int step) { return lane_count(steps_[step].lanes); };
  for (Step& step : steps_) {
    const size_t lanes = lane_count(step.lanes);
    for (Site* site : step.stretch->operations) {
      site->warps += 1;
      site->lanes += static_cast<double>(lanes);
    }
    step.split = step.previous;
    while (step.split >= 0 && lanes_at(step.split) <= lanes) step.split = steps_[step.split].split;
    size_t working = lanes;
    for (int split = step.split; split >= 0; split = steps_[split].split) {
      const size_t idle = lanes_at(split) - std::exchange(working, lanes_at(split));
      if (Site* branch = steps_[split].stretch->branch)
        branch->idle_slots +=
            step.stretch->slots * static_cast<double>(idle) / static_cast<double>(warp_lanes_);
    }
  }
}

void WarpCounter::count_touches(const Touch* first, const Touch* end) {
  Traffic& traffic = *first->traffic;
  if (!traffic.site) return;
  Site& site = *traffic.site;
  std::vector<size_t> addresses;
  for (const Touch* touch = first; touch != end; ++touch) {
    addresses.push_back(touch->address);
    if (touch != first && touch->lane == touch[-1].lane + 1)
      ++traffic.strides[static_cast<int64_t>(touch->address - touch[-1].address)];
  }
  site.warps += 1;
  site.lanes += static_cast<double>(addresses.size());
  std::sort(addresses.begin(), addresses.end());
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  if (site.space == Site::Space::own) {
    site.passes += static_cast<double>(addresses.size());
    site.fewest += 1;
  } else if (site.space == Site::Space::local) {
    count_banks(addresses, site);
    if (site.kind == Site::Kind::atomic)
      site.repeats += static_cast<double>(end - first) - static_cast<double>(addresses.size());
  } else {
    count_segments(addresses, segment_bytes_, site);
  }
}

void WarpCounter::flush() {
  count_steps();
  std::sort(touches_.begin(), touches_.end(), [](const Touch& one, const Touch& other) {
    return std::tie(one.step, one.traffic, one.lane) <
           std::tie(other.step, other.traffic, other.lane);
  });
  for (size_t first = 0, end = 0; first < touches_.size(); first = end) {
    while (end < touches_.size() && touches_[end].step == touches_[first].step &&
           touches_[end].traffic == touches_[first].traffic)
      ++end;
    count_touches(&touches_[first], touches_.data() + end);
  }
  steps_.clear();
  step_places_.clear();
  touches_.clear();
  for (Item& item : items_) item.step = -1;
}

Counts WarpCounter::end_group() {
  flush();
  for (const Item& item : std::exchange(items_, {})) {
    totals_.items += item.instructions > 0 ? 1 : 0;
    totals_.is_partial |= item.instructions > 0 && !item.has_ended;
  }
  Counts counts = totals_;
  counts.sites.assign(operations_.begin(), operations_.end());
  for (const auto& [key, traffic] : traffic_) {
    if (!traffic.site) continue;
    Site& site = counts.sites.emplace_back(*traffic.site);
    double pairs = 0;
    for (const auto& [stride, count] : traffic.strides) {
      pairs += count;
      if (count > site.stride_share)
        std::tie(site.stride, site.stride_share) = std::pair(stride, count);
    }
    site.stride_share /= std::max(pairs, 1.0);
  }
  return counts;
}

}  // namespace embers
