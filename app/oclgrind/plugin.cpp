// Loaded into Oclgrind. It records a launch's first access out of range, ends a launch that has
// used up its budget of instructions, and then undoes the launch's writes. Each record is a line of
// JSON on stderr, after the byte that jobs/worker/messages.hpp looks for.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <nlohmann/json.hpp>

namespace {

using namespace oclgrind;

void record(const nlohmann::json& event) {
  const std::string text = event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::fprintf(stderr, "\n\x1e%s\n", text.c_str());
}

const llvm::Value* pointer_of(const llvm::Instruction& instruction, unsigned space) {
  if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) return pointer;
  for (const llvm::Value* operand : instruction.operands()) {
    const llvm::Type* type = operand->getType();
    if (!type->isPointerTy() || llvm::isa<llvm::Function>(operand)) continue;
    const unsigned own = type->getPointerAddressSpace();
    if (own == space || (own == AddrSpaceConstant && space == AddrSpaceGlobal)) return operand;
  }
  return nullptr;
}

class Watcher final : public Plugin {
 public:
  using Plugin::Plugin;

 private:
  bool isThreadSafe() const override { return false; }

  void kernelBegin(const KernelInvocation* launch) override {
    kernel_ = launch->getKernel();
    const char* budget = std::getenv("EMBERS_INSTRUCTIONS");
    watching_ = budget != nullptr && *budget != '\0';  // else it is one of Embers' own kernels
    left_ = watching_ ? std::atoll(budget) : INT64_MAX;
    stopped_ = false;
  }

  void kernelEnd(const KernelInvocation* /*launch*/) override {
    for (; !overwritten_.empty(); overwritten_.pop_back()) {
      const auto& [place, bytes] = overwritten_.back();
      std::memcpy(place, bytes.data(), bytes.size());
    }
  }

  void instructionExecuted(const WorkItem* /*item*/, const llvm::Instruction* /*instruction*/,
                           const TypedValue& /*result*/) override {
    if (--left_ == 0) stop({{"record", "budget"}});
  }

  void log(MessageType /*type*/, const char* message) override {
    if (!stopped_ && std::strstr(message, "FATAL ERROR") != nullptr)
      record({{"record", "unsupported"}, {"text", message}});
  }

  void memoryLoad(const Memory* memory, const WorkItem* item, size_t address,
                  size_t size) override {
    access(*memory, item, item->getWorkGroup(), address, size, false);
  }
  void memoryLoad(const Memory* memory, const WorkGroup* group, size_t address,
                  size_t size) override {
    access(*memory, nullptr, group, address, size, false);
  }
  void memoryStore(const Memory* memory, const WorkItem* item, size_t address, size_t size,
                   const uint8_t* /*data*/) override {
    access(*memory, item, item->getWorkGroup(), address, size, true);
  }
  void memoryStore(const Memory* memory, const WorkGroup* group, size_t address, size_t size,
                   const uint8_t* /*data*/) override {
    access(*memory, nullptr, group, address, size, true);
  }
  // Every atomic loads first.
  void memoryAtomicLoad(const Memory* memory, const WorkItem* item, AtomicOp /*op*/, size_t address,
                        size_t size) override {
    access(*memory, item, item->getWorkGroup(), address, size, true);
  }

  // Oclgrind catches this, and ends the launch.
  [[noreturn]] void stop(const nlohmann::json& event) {
    record(event);
    stopped_ = true;
    throw FatalError("stopped by Embers", "", 0);
  }

  void access(const Memory& memory, const WorkItem* item, const WorkGroup* group, size_t address,
              size_t size, bool writes) {
    if (!memory.isAddressValid(address, size)) stop(fault(memory, item, group, address, writes));
    if (!writes || !watching_ || memory.getAddressSpace() != AddrSpaceGlobal) return;
    auto* place = static_cast<char*>(memory.getPointer(address));
    overwritten_.emplace_back(place, std::string(place, size));
  }

  nlohmann::json fault(const Memory& memory, const WorkItem* item, const WorkGroup* group,
                       size_t address, bool writes) const {
    const unsigned space = memory.getAddressSpace();
    nlohmann::json event = {{"record", "fault"},
                            {"writes", writes},
                            {"space", getAddressSpaceName(space)},
                            {"name", ""}};
    // An index can lead out of its array's addresses and into another's, so the array is found from
    // the pointer's origin.
    size_t inside = address;
    const llvm::Instruction* instruction =
        item != nullptr ? item->getCurrentInstruction() : group->getCurrentBarrier();
    if (const llvm::Value* pointer = item != nullptr ? pointer_of(*instruction, space) : nullptr) {
      const llvm::Value* origin = llvm::getUnderlyingObject(pointer, 0);
      event["name"] = origin->getName().split('.').first.str();
      if (origin->getType()->isPointerTy() && !llvm::isa<llvm::Constant>(origin))
        inside = item->getOperand(origin).getPointer();
      if (llvm::isa<llvm::GlobalVariable>(origin)) inside = item->getOperand(origin).getPointer();
    }
    if (const llvm::DILocation* place =
            instruction != nullptr ? instruction->getDebugLoc().get() : nullptr) {
      event["file"] = place->getFilename().str();
      event["line"] = place->getLine();
    }
    const size_t array = memory.extractBuffer(inside);
    for (auto value = kernel_->values_begin(); value != kernel_->values_end() && array != 0;
         ++value) {
      const llvm::Type* type = value->first->getType();
      if (!type->isPointerTy() || space == AddrSpacePrivate ||
          (type->getPointerAddressSpace() == AddrSpaceLocal) != (space == AddrSpaceLocal))
        continue;
      if (space != AddrSpaceLocal &&
          (value->second.data == nullptr || type->getPointerAddressSpace() == AddrSpacePrivate))
        continue;
      const size_t start = space == AddrSpaceLocal ? group->getLocalMemoryAddress(value->first)
                                                   : value->second.getPointer();
      if (memory.extractBuffer(start) != array) continue;
      // A kernel's own array is called KERNEL.NAME.
      const auto [first, second] = value->first->getName().split('.');
      event["name"] = (second.empty() ? first : second).str();
    }
    if (const size_t start = inside - memory.extractOffset(inside);
        memory.isAddressValid(start, 0)) {
      event["bytes"] = memory.getBuffer(start)->size;
      event["offset"] = static_cast<int64_t>(address - start);
    }
    return event;
  }

  const Kernel* kernel_ = nullptr;
  int64_t left_ = 0;
  bool watching_ = false;
  bool stopped_ = false;
  std::vector<std::pair<char*, std::string>> overwritten_;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): Oclgrind looks for these names
extern "C" void initializePlugins(Context* context) {
  context->registerPlugin(new Watcher(context));
  record({{"record", "ready"}});
}
extern "C" void releasePlugins(Context* /*context*/) {}
// NOLINTEND(readability-identifier-naming)
