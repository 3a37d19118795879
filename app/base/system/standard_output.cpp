#include "base/system/standard_output.hpp"

#include <fcntl.h>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/error.hpp"

namespace embers {
namespace {

struct Diversion {
  std::FILE* real = nullptr;
  std::mutex mutex;
  std::condition_variable marked;
  size_t marks = 0;  // NUL bytes seen, each of which says that all before it has been read
  std::string start;
};

// Never destroyed: its thread reads until the process ends.
Diversion* diversion = nullptr;

void drain(int pipe) {
  std::array<char, 16384> block{};
  for (ptrdiff_t count = 0; (count = read(pipe, block.data(), block.size())) != 0;) {
    const std::lock_guard lock(diversion->mutex);
    for (ptrdiff_t i = 0; i < count; ++i) {
      if (block[i] == '\0') ++diversion->marks;
      if (block[i] != '\0' && diversion->start.size() < 1000) diversion->start += block[i];
    }
    diversion->marked.notify_all();
  }
}

}  // namespace

void divert_stdout() {
  std::array<int, 2> ends{};
#ifdef _WIN32
  const int real = _pipe(ends.data(), 65536, _O_BINARY | _O_NOINHERIT) == 0 ? dup(1) : -1;
#else
  const int real = pipe(ends.data()) == 0 ? fcntl(1, F_DUPFD_CLOEXEC, 3) : -1;
#endif
  if (real < 0) throw Error("cannot keep the kernel's printf apart from the results.");
  diversion = new Diversion{fdopen(real, "w")};
  dup2(ends[1], 1);
  close(ends[1]);
  std::thread(drain, ends[0]).detach();
}

std::string diverted_text() {
  if (diversion == nullptr) return "";
  std::unique_lock lock(diversion->mutex);
  const size_t marks = diversion->marks;
  lock.unlock();
  std::fputc('\0', stdout);
  std::fflush(stdout);
  lock.lock();
  diversion->marked.wait_for(lock, std::chrono::seconds(1),
                             [&] { return diversion->marks > marks; });
  return diversion->start;
}

std::FILE* results_stream() { return diversion != nullptr ? diversion->real : stdout; }

bool results_go_to_terminal() { return isatty(fileno(results_stream())) != 0; }

std::filesystem::path undiverted(const std::filesystem::path& path) {
  const bool is_stdout = path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
  return is_stdout ? "/dev/fd/" + std::to_string(fileno(results_stream())) : path.string();
}

}  // namespace embers
