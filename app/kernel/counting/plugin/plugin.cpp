// Loaded into Oclgrind. It records a launch's first access out of range, ends a launch that has
// used up its budget of instructions, and then undoes the launch's writes. If asked, it also counts
// what each warp does, and looks for races and for barriers that not all reach.

#include <llvm/Support/CommandLine.h>

#include "kernel/counting/plugin/races.hpp"
#include "kernel/counting/plugin/warps.hpp"

namespace embers {
namespace {

using namespace oclgrind;

class Watcher final : public Plugin {
 public:
  using Plugin::Plugin;

 private:
  // Kept from one work-group to the next, until a plan asks for a fresh one.
  struct Tally {
    WarpCounter warps;
    RaceFinder races;
    // What atomics left, or each group would be handed the same places in a list.
    std::map<char*, std::string> counters;
  };

  bool isThreadSafe() const override { return false; }

  // The plan is a GroupPlan of kernel/worker/messages.hpp. Embers' own kernels have none.
  void kernelBegin(const KernelInvocation* launch) override {
    kernel_ = launch->getKernel();
    const char* text = std::getenv("EMBERS_PLAN");
    watching_ = text != nullptr && *text != '\0';
    const auto plan = nlohmann::json::parse(watching_ ? text : "{}");
    left_ = budget_ = plan.value("instructions", INT64_MAX);
    item_budget_ = plan.value("item_instructions", int64_t{0});
    const bool counts = plan.value("warp_lanes", 0) > 0;
    runs_one_ = plan.value("warp_lanes", 0) == 1;
    stopped_ = has_cut_ = false;
    if (counts && (!kept_ || plan["is_first"]))
      kept_.emplace(Tally{{plan["warp_lanes"], plan["segment_bytes"]}, {}});
    tally_ = counts && kept_ ? &*kept_ : nullptr;
    if (tally_ == nullptr) return;
    for (const auto& [place, bytes] : tally_->counters) {
      overwritten_.emplace_back(place, std::string(place, bytes.size()));
      std::memcpy(place, bytes.data(), bytes.size());
    }
  }

  void kernelEnd(const KernelInvocation* /*launch*/) override {
    if (tally_ != nullptr) {
      for (auto& [place, bytes] : tally_->counters) bytes.assign(place, bytes.size());
    }
    for (; !overwritten_.empty(); overwritten_.pop_back()) {
      const auto& [place, bytes] = overwritten_.back();
      std::memcpy(place, bytes.data(), bytes.size());
    }
    if (tally_ != nullptr)
      record({{"record", "counts"},
              {"counts", tally_->warps.end_group()},
              {"instructions", budget_ - left_}});
  }

  void workGroupBegin(const WorkGroup* group) override {
    group_ = group;
    if (tally_ == nullptr) return;
    tally_->warps.begin_group(*group);
    tally_->races.begin_group();
  }

  void workGroupBarrier(const WorkGroup* /*group*/, uint32_t /*flags*/) override {
    if (tally_ == nullptr) return;
    if ((has_cut_ && !runs_one_) || left_ <= 0) stop({{"record", "budget"}});
    tally_->warps.flush();
    tally_->races.pass_barrier();
  }

  // Only whole warps are worth counting, so the budget is looked at between them.
  void workItemBegin(const WorkItem* item) override {
    if (tally_ != nullptr && left_ <= 0 && tally_->warps.changes_warp(*item))
      stop({{"record", "budget"}});
  }

  void instructionExecuted(const WorkItem* item, const llvm::Instruction* instruction,
                           const TypedValue& result) override {
    --left_;
    // Oclgrind truncates to whole bytes, so it would take the wrong case of switch (n % 4).
    if (llvm::isa<llvm::TruncInst>(instruction) && result.num == 1 && result.size == 1)
      *result.data &= (1U << instruction->getType()->getScalarSizeInBits()) - 1;
    if (tally_ == nullptr) {
      if (left_ == 0) stop({{"record", "budget"}});
      return;
    }
    if (runs_one_ && !is_central(*item)) return cut_short(*item);
    const auto own = static_cast<int64_t>(tally_->warps.executed(*item, *instruction));
    if (item->getState() == WorkItem::FINISHED) tally_->warps.finished(*item);
    if (own > item_budget_ && instruction->isBinaryOp()) cut_short(*item);
    if (left_ < -budget_) stop({{"record", "budget"}});
  }

  bool is_central(const WorkItem& item) const {
    const Size3 id = item.getLocalID();
    const Size3 size = group_->getGroupSize();
    return id.x == size.x / 2 && id.y == size.y / 2 && id.z == size.z / 2;
  }

  // Ends one work-item as though it had returned, so that the rest of its warp gets a turn.
  void cut_short(const WorkItem& item) {
    has_cut_ = true;
    for (const llvm::BasicBlock& block : *kernel_->getFunction()) {
      if (!llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
      TypedValue nothing{};
      while (item.getState() != WorkItem::FINISHED)
        const_cast<WorkItem&>(item).dispatch(block.getTerminator(), nothing);
      return;
    }
    stop({{"record", "budget"}});
  }

  void log(MessageType /*type*/, const char* message) override {
    if (stopped_) return;
    if (std::strstr(message, "FATAL ERROR") != nullptr)
      record({{"record", "unsupported"}, {"text", message}});
    if (tally_ != nullptr && !has_cut_ && std::strstr(message, "Work-group divergence") != nullptr)
      record(placed({{"record", "barrier"}}, group_->getCurrentBarrier()));
  }

  void memoryLoad(const Memory* memory, const WorkItem* item, size_t address,
                  size_t size) override {
    see({*kernel_, *memory, item, *group_, address, size, false});
  }
  void memoryLoad(const Memory* memory, const WorkGroup* group, size_t address,
                  size_t size) override {
    see({*kernel_, *memory, nullptr, *group, address, size, false});
  }
  void memoryStore(const Memory* memory, const WorkItem* item, size_t address, size_t size,
                   const uint8_t* data) override {
    see({*kernel_, *memory, item, *group_, address, size, true}, data);
  }
  void memoryStore(const Memory* memory, const WorkGroup* group, size_t address, size_t size,
                   const uint8_t* data) override {
    see({*kernel_, *memory, nullptr, *group, address, size, true}, data);
  }
  // Every atomic loads first.
  void memoryAtomicLoad(const Memory* memory, const WorkItem* item, AtomicOp op, size_t address,
                        size_t size) override {
    see({*kernel_, *memory, item, *group_, address, size, true, true,
         op == AtomicAdd || op == AtomicSub || op == AtomicInc || op == AtomicDec});
  }

  // Oclgrind catches this, and ends the launch.
  [[noreturn]] void stop(const nlohmann::json& event) {
    record(event);
    stopped_ = true;
    throw FatalError("stopped by Embers", "", 0);
  }

  void see(const MemoryAccess& access, const uint8_t* written = nullptr) {
    if (!access.memory.isAddressValid(access.address, access.size)) stop(fault_record(access));
    if (tally_ != nullptr) {
      if (!runs_one_ || access.item == nullptr || is_central(*access.item))
        tally_->warps.accessed(access);
      if (!has_cut_) tally_->races.see(access, written);
    }
    if (!access.writes || !watching_ || access.memory.getAddressSpace() != AddrSpaceGlobal) return;
    auto* place = static_cast<char*>(access.memory.getPointer(access.address));
    overwritten_.emplace_back(place, std::string(place, access.size));
    if (access.is_atomic && tally_ != nullptr) tally_->counters[place].resize(access.size);
  }

  const Kernel* kernel_ = nullptr;
  const WorkGroup* group_ = nullptr;
  int64_t budget_ = 0;
  int64_t left_ = 0;
  int64_t item_budget_ = 0;
  bool watching_ = false;
  bool stopped_ = false;
  bool has_cut_ = false;
  bool runs_one_ = false;
  std::optional<Tally> kept_;
  Tally* tally_ = nullptr;  // null if this launch is not counted
  std::vector<std::pair<char*, std::string>> overwritten_;
};

// An instruction that the optimiser merges from both arms of a branch has no line.
void keep_branches_apart() {
  for (const char* name : {"sink-common-insts", "hoist-common-insts"}) {
    llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
    if (option != nullptr && option->getNumOccurrences() == 0)
      option->addOccurrence(0, name, "false");
  }
}

}  // namespace
}  // namespace embers

// NOLINTBEGIN(readability-identifier-naming): Oclgrind looks for these names
extern "C" void initializePlugins(oclgrind::Context* context) {
  embers::keep_branches_apart();
  context->registerPlugin(new embers::Watcher(context));
  embers::record({{"record", "ready"}});
}
extern "C" void releasePlugins(oclgrind::Context* /*context*/) {}
// NOLINTEND(readability-identifier-naming)
