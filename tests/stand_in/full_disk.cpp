// A preloaded library that fills the disk: a file in the working folder takes ROOM bytes at most.
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>

#include "preloaded.hpp"

namespace {

bool is_full(int file, size_t more) {
  std::array<char, 4096> path{};
  std::array<char, 4096> folder{};
  if (readlink(("/proc/self/fd/" + std::to_string(file)).c_str(), path.data(), path.size() - 1) <
          0 ||
      getcwd(folder.data(), folder.size()) == nullptr ||
      !std::string(path.data()).starts_with(folder.data()))
    return false;
  const bool full = lseek(file, 0, SEEK_CUR) + more > std::stoul(std::getenv("ROOM"));
  if (full) errno = ENOSPC;
  return full;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int file, const void* bytes, size_t count) {
  return is_full(file, count) ? -1 : NEXT(write)(file, bytes, count);
}

ssize_t writev(int file, const iovec* parts, int count) {
  size_t bytes = 0;
  for (int part = 0; part < count; ++part) bytes += parts[part].iov_len;
  return is_full(file, bytes) ? -1 : NEXT(writev)(file, parts, count);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
