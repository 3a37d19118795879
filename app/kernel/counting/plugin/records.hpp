// How the plugin speaks, and how it names what it has seen.
#pragma once

#include <llvm/IR/Instructions.h>

#include <nlohmann/json.hpp>

#include "kernel/counting/plugin/library.hpp"

namespace embers {

// A line of JSON on stderr, after the byte that kernel/worker/messages.hpp looks for.
void record(const nlohmann::json& event);

struct MemoryAccess {
  const oclgrind::Kernel& kernel;
  const oclgrind::Memory& memory;
  const oclgrind::WorkItem* item;  // null for a copy that the whole group makes
  const oclgrind::WorkGroup& group;
  size_t address;
  size_t size;
  bool writes;
  bool is_atomic = false;
  bool adds = false;  // atomically

  const llvm::Instruction* instruction() const;
  const llvm::Value* pointer() const;  // null if the instruction has none

  // An index can lead out of its array's addresses and into another's, so this is an address found
  // from the pointer's origin.
  size_t inside_array() const;
  std::string array_name() const;
};

// Its own, or else that of the nearest instruction that has one. May be null.
const llvm::DILocation* location_of(const llvm::Instruction* instruction);

// Without its folder, of which Clang keeps a varying part.
std::string file_of(const llvm::DILocation& place);

// `event`, with the instruction's file and line.
nlohmann::json placed(nlohmann::json event, const llvm::Instruction* instruction);

nlohmann::json fault_record(const MemoryAccess& access);

}  // namespace embers
