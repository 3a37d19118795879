// The files that hold an argument's elements. None is read in a way that its maker may not have
// meant.
#pragma once

#include "kernel/arguments/argument_spec.hpp"

namespace embers {

// From a .npy file or raw binary, as they lie in the argument's memory. They fill its extent, if it
// has one. Throws InputError, also for more than `limit` bytes.
std::string read_elements(const std::filesystem::path& path, const ArgumentSpec& spec,
                          size_t limit);

void save_npy(const std::filesystem::path& path, const ArgumentSpec& spec,
              std::string_view content);

}  // namespace embers
