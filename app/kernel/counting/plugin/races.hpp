#pragma once

#include <set>
#include <unordered_map>

#include "kernel/counting/plugin/records.hpp"

namespace embers {

// Records two work-items that use one address, one of them to write, with no barrier between them.
// Oclgrind's own detector keeps state for every byte of every buffer, which real sizes do not
// allow.
class RaceFinder {
 public:
  void begin_group() {
    ++now_.group;
    cells_[oclgrind::AddrSpaceLocal].clear();
  }
  void pass_barrier() { ++now_.phase; }

  // `written` is null for a load or an atomic.
  void see(const MemoryAccess& access, const uint8_t* written) {
    const unsigned space = access.memory.getAddressSpace();
    if (access.item == nullptr || space == oclgrind::AddrSpacePrivate) return;
    now_.item = access.item;
    now_.instruction = access.instruction();
    now_.is_atomic = access.is_atomic;
    now_.writes = access.writes;
    now_.counts = access.adds && space == oclgrind::AddrSpaceLocal;
    for (size_t at = 0; at < access.size; at += 4) {
      if (is_passed_over(access, written, at)) continue;
      Cell& cell = cells_[space][access.address + at];
      now_.value = 0;
      if (written != nullptr)
        std::memcpy(&now_.value, written + at, std::min<size_t>(4, access.size - at));
      // Many work-items may set one flag to the same value. An atomic may meet a plain read, which
      // only peeks; but a group's own count is not whole before a barrier.
      const bool changes = written == nullptr || cell.writer.instruction == nullptr ||
                           cell.writer.is_atomic || cell.writer.value != now_.value;
      if (!access.writes || changes)
        check(access, cell.writer, access.writes || !cell.writer.is_atomic || cell.writer.counts);
      if (access.writes && changes) check(access, cell.reader, !access.is_atomic || now_.counts);
      if (access.writes) {
        cell.writer = now_;
      } else if (!is_concurrent(cell.reader)) {
        cell.reader = now_;
      }
    }
  }

 private:
  struct Use {
    const llvm::Instruction* instruction = nullptr;
    const oclgrind::WorkItem* item = nullptr;
    uint32_t group = 0;
    uint32_t phase = 0;
    uint32_t value = 0;
    bool is_atomic = false;
    bool writes = false;
    bool counts = false;
  };
  struct Cell {
    Use writer, reader;
  };

  // The compiler loads and stores a whole vector for the sake of some of its lanes.
  static bool is_passed_over(const MemoryAccess& access, const uint8_t* written, size_t at) {
    const llvm::Instruction* instruction = access.instruction();
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction)) {
      const llvm::Value* value = store->getValueOperand();
      return (llvm::isa<llvm::InsertElementInst>(value) ||
              llvm::isa<llvm::ShuffleVectorInst>(value)) &&
             written != nullptr &&
             std::memcmp(written + at, access.memory.getPointer(access.address + at),
                         std::min<size_t>(4, access.size - at)) == 0;
    }
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction->getType());
    if (vector == nullptr || !llvm::isa<llvm::LoadInst>(instruction) ||
        vector->getScalarSizeInBits() < 32)
      return false;
    const auto lane = static_cast<int>(8 * at / vector->getScalarSizeInBits());
    return std::none_of(
        instruction->use_begin(), instruction->use_end(), [&](const llvm::Use& use) {
          if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(use.getUser()))
            return llvm::is_contained(
                shuffle->getShuffleMask(),
                lane + static_cast<int>(use.getOperandNo() * vector->getNumElements()));
          const auto* extract = llvm::dyn_cast<llvm::ExtractElementInst>(use.getUser());
          const auto* index = extract != nullptr
                                  ? llvm::dyn_cast<llvm::ConstantInt>(extract->getIndexOperand())
                                  : nullptr;
          return index == nullptr || index->equalsInt(lane);
        });
  }

  bool is_concurrent(const Use& other) const {
    return other.instruction != nullptr &&
           (other.group != now_.group || (other.item != now_.item && other.phase == now_.phase));
  }

  void check(const MemoryAccess& access, const Use& other, bool matters) {
    if (!matters || !is_concurrent(other) || (other.is_atomic && now_.is_atomic) ||
        !named_.insert(access.array_name()).second)
      return;
    record(placed({{"record", "race"},
                   {"name", access.array_name()},
                   {"writes", access.writes},
                   {"across_groups", other.group != now_.group},
                   {"other", placed({{"writes", other.writes}}, other.instruction)}},
                  now_.instruction));
  }

  Use now_;
  std::map<unsigned, std::unordered_map<size_t, Cell>> cells_;
  std::set<std::string> named_;
};

}  // namespace embers
