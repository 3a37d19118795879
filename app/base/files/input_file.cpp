#include "base/files/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace embers {

std::string read_start(const std::filesystem::path& path, size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  while (file && bytes.size() <= limit) {
    const size_t have = bytes.size();
    bytes.resize(std::min<size_t>(2 * have + 64 * kibi, limit + 1));
    file.read(&bytes[have], static_cast<std::streamsize>(bytes.size() - have));
    bytes.resize(have + static_cast<size_t>(file.gcount()));
  }
  if (!file.is_open() || file.bad()) throw InputError("{}.", std::strerror(errno));
  return bytes;
}

std::string read_file(const std::filesystem::path& path, size_t limit) {
  try {
    std::error_code no_size;
    const uintmax_t size = std::filesystem::file_size(path, no_size);
    if (no_size || size <= limit) {
      std::string bytes = read_start(path, limit);
      if (bytes.size() <= limit) return bytes;
    }
  } catch (const InputError& error) {
    throw InputError("cannot read {}: {}", path.string(), error.what());
  }
  throw InputError("{} is over the limit of {}.", path.string(), format_bytes(limit));
}

}  // namespace embers
