#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "platform/child_process.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace embers {
namespace {

int spawn(pid_t& child, std::vector<std::string>& arguments, int output) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  const int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Waits a moment for output, and says whether any came.
bool read_some(int pipe, std::string& output) {
  pollfd readable{pipe, POLLIN, 0};
  if (poll(&readable, 1, 5) <= 0) return false;
  std::array<char, 4096> block{};
  const ssize_t count = read(pipe, block.data(), block.size());
  if (count <= 0) return false;
  output.append(block.data(), static_cast<size_t>(count));
  if (output.size() > 64 * kibi) output.erase(0, output.size() - 64 * kibi);
  return true;
}

}  // namespace

ChildResult run_child(const std::filesystem::path& program, std::vector<std::string> arguments,
                      std::chrono::milliseconds limit) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw Error("cannot make a pipe: {}.", std::strerror(errno));
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);

  arguments.insert(arguments.begin(), program.string());
  pid_t child = 0;
  if (const int error = spawn(child, arguments, ends[1]); error != 0) {
    for (const int end : ends) close(end);
    throw Error("cannot start {}: {}.", program.string(), std::strerror(error));
  }

  // The write end stays open here, so that poll sleeps while a child lingers with its output shut.
  ChildResult result;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  const auto in_time = [&] { return std::chrono::steady_clock::now() < deadline; };
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (!in_time()) {
      kill(child, SIGKILL);  // and no waiting: a process stuck in a driver may not die
      result.end = ChildResult::End::timed_out;
      break;
    }
    read_some(ends[0], result.output);
  }
  while (in_time() && read_some(ends[0], result.output)) {
  }
  for (const int end : ends) close(end);

  if (WIFSIGNALED(status)) result.end = ChildResult::End::crashed;
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

}  // namespace embers
