// What a buffer or an image holds before the kernel runs, and its files.
#pragma once

#include "jobs/argument_spec.hpp"

namespace embers {

// The same each time. Throws InputError for a bad file, or more than `limit` bytes.
std::string content_of(const ArgumentSpec& spec, size_t limit);

// The elements in a .npy file, or in one of raw binary. Throws InputError.
std::string read_elements(const std::filesystem::path& path, const ElementType& type, size_t limit);

void save_npy(const std::filesystem::path& path, const ArgumentSpec& spec,
              std::string_view content);

}  // namespace embers
