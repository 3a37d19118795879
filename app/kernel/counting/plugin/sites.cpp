#include "kernel/counting/plugin/sites.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Operator.h>

namespace embers {
namespace {

const llvm::Function* callee_of(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr
             ? llvm::dyn_cast<llvm::Function>(call->getCalledOperand()->stripPointerCasts())
             : nullptr;
}

// "pow" from _Z3powff, and "fmuladd" from llvm.fmuladd.f32.
llvm::StringRef plain_name(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  if (callee == nullptr) return instruction.getOpcodeName();
  llvm::StringRef name = callee->getName();
  size_t length = 0;
  if (name.consume_front("_Z") && !name.consumeInteger(10, length)) return name.take_front(length);
  return name.consume_front("llvm.") ? name.split('.').first : name;
}

Site site_at(const llvm::Instruction& instruction) {
  Site site;
  if (const llvm::DILocation* place = location_of(&instruction)) {
    site.file = file_of(*place);
    site.line = static_cast<int>(place->getLine());
    site.column = static_cast<int>(place->getColumn());
  }
  return site;
}

bool has_variable_index(const llvm::Value* pointer) {
  pointer = pointer->stripPointerCasts();
  if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer))
    return !step->hasAllConstantIndices() || has_variable_index(step->getPointerOperand());
  return llvm::isa<llvm::PHINode>(pointer) || llvm::isa<llvm::SelectInst>(pointer);
}

void describe_pointer(const llvm::Value* pointer, Site& site) {
  for (;;) {
    if (const auto* cast = llvm::dyn_cast<llvm::BitCastOperator>(pointer))
      pointer = cast->getOperand(0);
    const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
    if (step == nullptr) break;
    const llvm::DILocation* place = step->getDebugLoc().get();
    if (site.address_line == 0 && place != nullptr && file_of(*place) == site.file) {
      site.address_line = static_cast<int>(place->getLine());
      site.address_column = static_cast<int>(place->getColumn());
    }
    pointer = step->getPointerOperand();
  }
  const llvm::Type* element = llvm::getUnderlyingObject(pointer, 0)->getType();
  if (element->isPointerTy()) element = element->getPointerElementType();
  while (element->isArrayTy()) element = element->getArrayElementType();
  site.in_struct = element->isStructTy();
}

}  // namespace

std::optional<Site> operation_site(const llvm::Instruction& instruction) {
  const llvm::StringRef name = plain_name(instruction);
  const llvm::Function* callee = callee_of(instruction);
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
  const bool is_builtin = callee != nullptr && callee->isDeclaration() &&
                          !name.startswith("get_") && name != "dbg" && name != "lifetime" &&
                          name != "experimental";
  const bool converts = instruction.isCast() &&
                        (instruction.getType()->isFPOrFPVectorTy() ||
                         instruction.getOperand(0)->getType()->isFPOrFPVectorTy()) &&
                        name != "bitcast";
  if (!instruction.isBinaryOp() && !llvm::isa<llvm::CmpInst>(instruction) && name != "select" &&
      name != "switch" && !is_builtin && !converts &&
      (branch == nullptr || !branch->isConditional()))
    return std::nullopt;
  Site site = site_at(instruction);
  if (site.file == "one_group.cl") return std::nullopt;
  site.name = name.str();
  for (const llvm::Type* type : {instruction.getType(), instruction.getOperand(0)->getType()}) {
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
      site.width = static_cast<int>(vector->getNumElements());
    if (site.is_real && !type->isFPOrFPVectorTy()) continue;
    site.bits = std::max(site.is_real || !type->isFPOrFPVectorTy() ? site.bits : 0,
                         static_cast<int>(type->getScalarSizeInBits()));
    site.is_real = type->isFPOrFPVectorTy();
  }
  site.by_constant =
      instruction.isBinaryOp() && llvm::isa<llvm::Constant>(instruction.getOperand(1));
  return site;
}

std::optional<Site> access_site(const MemoryAccess& access) {
  if (access.instruction() == nullptr) return std::nullopt;
  const llvm::StringRef function = plain_name(*access.instruction());
  const llvm::Value* pointer = access.pointer();
  Site site = site_at(*access.instruction());
  site.kind = access.is_atomic ? Site::Kind::atomic
                               : (access.writes ? Site::Kind::store : Site::Kind::load);
  site.space = Site::Space::global;
  if (access.memory.getAddressSpace() == oclgrind::AddrSpaceLocal) site.space = Site::Space::local;
  if (access.memory.getAddressSpace() == oclgrind::AddrSpacePrivate) site.space = Site::Space::own;
  if (function == "printf" ||
      (site.space == Site::Space::own && (pointer == nullptr || !has_variable_index(pointer))))
    return std::nullopt;
  if (pointer == nullptr || function.contains("_image")) {
    site.kind = Site::Kind::bulk;
  } else {
    describe_pointer(pointer, site);
    if (pointer->getType()->getPointerAddressSpace() == oclgrind::AddrSpaceConstant)
      site.space = Site::Space::constant;
  }
  site.name = access.array_name();
  site.bytes = access.size;
  site.array_bytes = access.memory.getBuffer(access.address)->size;
  return site;
}

bool ends_stretch(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  if (callee == nullptr) return instruction.isTerminator();
  return !callee->isDeclaration() || callee->getName().contains("barrier") ||
         callee->getName().contains("wait_group_events");
}

}  // namespace embers
