#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/system/child_process.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace embers {

// Both ends stay open here: a write to a dead child then raises no SIGPIPE, and poll sleeps while
// one lingers with its output shut.
struct PipeEnds {
  PipeEnds() {
    if (pipe(ends.data()) != 0) throw Error("cannot make a pipe: {}.", std::strerror(errno));
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  ~PipeEnds() {
    for (const int end : ends) close(end);
  }
  PipeEnds(const PipeEnds&) = delete;
  PipeEnds& operator=(const PipeEnds&) = delete;

  std::array<int, 2> ends{};
};

struct ChildProcess::Handles {
  PipeEnds in, out;
  pid_t child = 0;  // 0 once it has been waited for
  int status = 0;
  std::string unsent;

  bool has_ended() {
    if (child != 0 && waitpid(child, &status, WNOHANG) != 0) child = 0;
    return child == 0;
  }
};

ChildProcess::ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
                           bool shielded) {
  arguments.insert(arguments.begin(), program.string());
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  static std::mutex spawning;  // else one child could inherit another's pipes
  const std::lock_guard lock(spawning);
  handles_ = std::make_unique<Handles>();
  fcntl(handles_->in.ends[1], F_SETFL, O_NONBLOCK);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, handles_->in.ends[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, handles_->out.ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, handles_->out.ends[1], STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (shielded) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawnp(&handles_->child, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error("cannot start {}: {}.", program.string(), std::strerror(error));
}

// A process that is stuck in a driver may not die, so the wait has an end.
ChildProcess::~ChildProcess() {
  kill();
  for (int ms = 0; ms < 2000 && !handles_->has_ended(); ++ms) usleep(1000);
}

// The parent holds the other end of stdin.
void end_with_parent() {
  std::thread([] {
    pollfd input{STDIN_FILENO, POLLHUP, 0};
    while (::poll(&input, 1, -1) <= 0) {
    }
    std::_Exit(1);
  }).detach();
}

void ChildProcess::kill() {
  if (handles_->child != 0) ::kill(handles_->child, SIGKILL);
}

void ChildProcess::send(std::string_view text) { handles_->unsent += text; }

bool ChildProcess::deliver(std::string_view bytes, std::string& output) {
  while (!bytes.empty()) {
    pollfd writable{handles_->in.ends[1], POLLOUT, 0};
    if (::poll(&writable, 1, 20) <= 0 && poll(output)) return false;
    const ssize_t count = write(writable.fd, bytes.data(), bytes.size());
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

void ChildProcess::close_input() { close(std::exchange(handles_->in.ends[1], -1)); }

std::optional<ChildResult> ChildProcess::poll(std::string& output) {
  Handles& own = *handles_;
  const bool ended = own.has_ended();
  if (!own.unsent.empty()) {
    const ssize_t count = write(own.in.ends[1], own.unsent.data(), own.unsent.size());
    if (count > 0) own.unsent.erase(0, static_cast<size_t>(count));
  }
  pollfd readable{own.out.ends[0], POLLIN, 0};
  if (::poll(&readable, 1, ended ? 0 : 5) > 0) {
    std::array<char, 16384> block{};
    const ssize_t count = read(readable.fd, block.data(), block.size());
    if (count > 0) output.append(block.data(), static_cast<size_t>(count));
    return std::nullopt;
  }
  if (!ended) return std::nullopt;
  if (WIFSIGNALED(own.status)) return ChildResult{ChildResult::End::crashed, WTERMSIG(own.status)};
  return ChildResult{ChildResult::End::exited, WEXITSTATUS(own.status)};
}

}  // namespace embers
