#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/system/shared_file.hpp"

namespace embers {

SharedFile::~SharedFile() {
  if (data_ != nullptr) munmap(data_, bytes_);
}

void SharedFile::map(const std::string& path, size_t bytes) {
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (data == MAP_FAILED) return;
  data_ = data;
  bytes_ = bytes;
}

// The zeros are really written: a hole in a mapped file would crash the program on a full disk.
bool create_private_file(const std::string& path, const void* content, size_t bytes) {
  // A write past this limit would kill the program too.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes) return false;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return false;
  const std::string zeros(content == nullptr ? 65536 : 0, '\0');
  size_t done = 0;
  while (done < bytes) {
    const ssize_t count = content == nullptr
                              ? write(file, zeros.data(), std::min(zeros.size(), bytes - done))
                              : write(file, static_cast<const char*>(content) + done, bytes - done);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) done += static_cast<size_t>(count);
  }
  close(file);
  if (done < bytes) unlink(path.c_str());
  return done == bytes;
}

int64_t own_process() { return getpid(); }

std::string working_folder_in_utf8() {
  std::array<char, 4096> path{};
  return getcwd(path.data(), path.size()) == nullptr ? "" : path.data();
}

std::string variable_in_utf8(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void restore_variable(const char* name, const char* value) { setenv(name, value, 1); }

void keep_library_loaded(const void* address) {
  if (Dl_info library{}; dladdr(address, &library) != 0)
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void call_after_fork(void (*function)()) { pthread_atfork(nullptr, nullptr, function); }

bool call_at_exit(void (*function)()) { return std::atexit(function) == 0; }

}  // namespace embers
