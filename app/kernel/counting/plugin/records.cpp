#include "kernel/counting/plugin/records.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>

namespace embers {

using namespace oclgrind;

void record(const nlohmann::json& event) {
  // In one piece, or a line of Oclgrind's own could land inside it.
  const std::string text =
      "\n\x1e" + event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  std::fwrite(text.data(), 1, text.size(), stderr);
}

const llvm::Instruction* MemoryAccess::instruction() const {
  return item != nullptr ? item->getCurrentInstruction() : group.getCurrentBarrier();
}

const llvm::Value* MemoryAccess::pointer() const {
  if (item == nullptr) return nullptr;
  if (const llvm::Value* operand = llvm::getLoadStorePointerOperand(instruction())) return operand;
  const unsigned space = memory.getAddressSpace();
  for (const llvm::Value* operand : instruction()->operands()) {
    const llvm::Type* type = operand->getType();
    if (!type->isPointerTy() || llvm::isa<llvm::Function>(operand)) continue;
    const unsigned own = type->getPointerAddressSpace();
    if (own == space || (own == AddrSpaceConstant && space == AddrSpaceGlobal)) return operand;
  }
  return nullptr;
}

size_t MemoryAccess::inside_array() const {
  if (memory.isAddressValid(address, size) || pointer() == nullptr) return address;
  const llvm::Value* origin = llvm::getUnderlyingObject(pointer(), 0);
  const bool has_value = llvm::isa<llvm::GlobalVariable>(origin) ||
                         (origin->getType()->isPointerTy() && !llvm::isa<llvm::Constant>(origin));
  return has_value ? item->getOperand(origin).getPointer() : address;
}

std::string MemoryAccess::array_name() const {
  const unsigned space = memory.getAddressSpace();
  const size_t array = memory.extractBuffer(inside_array());
  for (auto value = kernel.values_begin();
       value != kernel.values_end() && array != 0 && space != AddrSpacePrivate; ++value) {
    const llvm::Type* type = value->first->getType();
    if (!type->isPointerTy() ||
        (type->getPointerAddressSpace() == AddrSpaceLocal) != (space == AddrSpaceLocal))
      continue;
    if (space != AddrSpaceLocal &&
        (value->second.data == nullptr || type->getPointerAddressSpace() == AddrSpacePrivate))
      continue;
    const size_t start = space == AddrSpaceLocal ? group.getLocalMemoryAddress(value->first)
                                                 : value->second.getPointer();
    if (memory.extractBuffer(start) != array) continue;
    // A kernel's own array is called KERNEL.NAME.
    const auto [first, second] = value->first->getName().split('.');
    return (second.empty() ? first : second).str();
  }
  return pointer() == nullptr
             ? ""
             : llvm::getUnderlyingObject(pointer(), 0)->getName().split('.').first.str();
}

const llvm::DILocation* location_of(const llvm::Instruction* instruction) {
  const auto own = [](const llvm::Value* value) -> const llvm::DILocation* {
    const auto* other = llvm::dyn_cast_or_null<llvm::Instruction>(value);
    const llvm::DILocation* place = other != nullptr ? other->getDebugLoc().get() : nullptr;
    return place != nullptr && place->getLine() > 0 ? place : nullptr;
  };
  if (instruction == nullptr || own(instruction) != nullptr) return own(instruction);
  if (const auto* place = own(llvm::getLoadStorePointerOperand(instruction))) return place;
  for (const llvm::Value* operand : instruction->operands()) {
    if (own(operand) != nullptr) return own(operand);
  }
  for (const llvm::Instruction* next = instruction; next != nullptr;
       next = next->getNextNonDebugInstruction()) {
    if (own(next) != nullptr) return own(next);
  }
  return nullptr;
}

std::string file_of(const llvm::DILocation& place) {
  return llvm::sys::path::filename(place.getFilename()).str();
}

nlohmann::json placed(nlohmann::json event, const llvm::Instruction* instruction) {
  if (const llvm::DILocation* place = location_of(instruction))
    event.update({{"file", file_of(*place)}, {"line", place->getLine()}});
  return event;
}

nlohmann::json fault_record(const MemoryAccess& access) {
  const Memory& memory = access.memory;
  nlohmann::json event = {{"record", "fault"},
                          {"writes", access.writes},
                          {"size", access.size},
                          {"space", getAddressSpaceName(memory.getAddressSpace())},
                          {"name", access.array_name()}};
  const size_t inside = access.inside_array();
  if (const size_t start = inside - memory.extractOffset(inside); memory.isAddressValid(start, 0)) {
    event["bytes"] = memory.getBuffer(start)->size;
    event["offset"] = static_cast<int64_t>(access.address - start);
  }
  return placed(event, access.instruction());
}

}  // namespace embers
