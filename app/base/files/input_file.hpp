#pragma once

#include <filesystem>
#include <string>

namespace embers {

// Up to `limit` + 1 bytes, so that a caller can tell a longer file. Throws InputError, with the
// system's reason alone.
std::string read_start(const std::filesystem::path& path, size_t limit);

// The whole file. Throws InputError, with its name, if it cannot be read or is over `limit`.
std::string read_file(const std::filesystem::path& path, size_t limit);

}  // namespace embers
