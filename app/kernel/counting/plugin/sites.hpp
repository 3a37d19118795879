// What can be said of an instruction before anything is counted.
#pragma once

#include <optional>

#include "kernel/counting/plugin/records.hpp"
#include "kernel/counting/site.hpp"

namespace embers {

// Empty for one that costs a GPU nothing, for an access to memory, and for Embers' own.
std::optional<Site> operation_site(const llvm::Instruction& instruction);

// Empty for one that needs no memory on a GPU.
std::optional<Site> access_site(const MemoryAccess& access);

// Whether the next instruction that its work-item runs may be another than the one after it.
bool ends_stretch(const llvm::Instruction& instruction);

}  // namespace embers
