#include <dlfcn.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "base/system/foreground_process.hpp"
#include "base/text.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace embers {
namespace {

constexpr std::array passed_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};

// A signal handler can reach nothing but globals.
std::atomic<pid_t> foreground = 0;
std::atomic<bool> told_to_end = false;

// What the terminal sends, or the program itself, has reached the program already.
void pass_signal(int number, siginfo_t* about, void* /*context*/) {
  if (number == SIGTERM || number == SIGHUP || number == SIGQUIT) told_to_end = true;
  const pid_t child = foreground;
  if (child != 0 && about->si_pid != 0 && about->si_pid != child) kill(child, number);
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// After the name, which may hold anything.
std::vector<std::string> stat_fields(int64_t process) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line, '\0');
  const auto fields = split(trim(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
  return {fields.begin(), fields.end()};
}

void add_libraries(pid_t process, std::string_view part, std::set<std::filesystem::path>& found) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(maps, line);) {
    const size_t name = line.rfind('/');
    if (name != std::string::npos &&
        contains_any_case(line.substr(name), fmt::format("/lib{}", part)))
      found.insert(line.substr(line.find('/')));
  }
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", process));
  for (pid_t child = 0; children >> child;) add_libraries(child, part, found);
}

}  // namespace

const char path_list_separator = ':';

struct ForegroundProcess::Handles {
  Handles() {
    struct sigaction passing {};
    passing.sa_sigaction = pass_signal;
    passing.sa_flags = SA_SIGINFO | SA_RESTART;
    for (size_t i = 0; i < before.size(); ++i) {
      sigaction(passed_signals.at(i), nullptr, &before.at(i));
      // One that is ignored, as under nohup, must stay so for the program.
      if (before.at(i).sa_handler != SIG_IGN) sigaction(passed_signals.at(i), &passing, nullptr);
    }
    std::signal(SIGCHLD, SIG_DFL);  // else the exit status would be lost
  }
  ~Handles() {
    for (size_t i = 0; i < before.size(); ++i)
      sigaction(passed_signals.at(i), &before.at(i), nullptr);
  }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;

  std::array<struct sigaction, passed_signals.size()> before{};
  pid_t child = 0;
};

ForegroundProcess::ForegroundProcess(std::vector<std::string> command,
                                     const std::map<std::string, std::string>& variables)
    : handles_(std::make_unique<Handles>()) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(*entry, std::strcspn(*entry, "="))))
      environment.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables)
    environment.push_back(fmt::format("{}={}", name, value));
  const int error = posix_spawnp(&handles_->child, command.front().c_str(), nullptr, nullptr,
                                 pointers_to(command).data(), pointers_to(environment).data());
  if (error != 0) {
    std::error_code ignored;
    const bool is_here = error == ENOENT && command.front().find('/') == std::string::npos &&
                         std::filesystem::exists(command.front(), ignored);
    throw InputError("cannot start '{}': {}. {}", one_line(command.front()), std::strerror(error),
                     is_here ? "Write ./ before a program in this folder."
                             : "After --, give the command as you would type it, with a script's "
                               "interpreter first.");
  }
  foreground = handles_->child;
}

ForegroundProcess::~ForegroundProcess() = default;

std::optional<ChildResult> ForegroundProcess::poll() {
  int status = 0;
  if (waitpid(handles_->child, &status, WNOHANG) == 0) return std::nullopt;
  foreground = 0;
  if (WIFSIGNALED(status)) return ChildResult{ChildResult::End::crashed, WTERMSIG(status)};
  return ChildResult{ChildResult::End::exited, WEXITSTATUS(status)};
}

bool ForegroundProcess::was_told_to_end() const { return told_to_end; }

std::set<std::filesystem::path> ForegroundProcess::libraries_named(std::string_view part) const {
  std::set<std::filesystem::path> found;
  add_libraries(handles_->child, part, found);
  return found;
}

// One that nobody has waited for still has its number.
bool process_runs(int64_t process) {
  const std::vector<std::string> fields = stat_fields(process);
  constexpr size_t threads = 17;
  return fields.size() > threads && (fields[0] != "Z" || fields[threads] != "1");
}

std::optional<double> debugger_cpu_ms(int64_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  int64_t tracer = 0;
  for (std::string word; status >> word && word != "TracerPid:";) {
  }
  if (!(status >> tracer) || tracer == 0) return std::nullopt;
  const std::vector<std::string> fields = stat_fields(tracer);
  constexpr size_t user_ticks = 11;
  if (fields.size() <= user_ticks + 1) return 0;
  return 1000 * (std::stod(fields[user_ticks]) + std::stod(fields[user_ticks + 1])) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

bool can_load_library(const std::filesystem::path& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  return library != nullptr && dlclose(library) == 0;
}

std::string crash_name(int code) { return fmt::format("signal {} ({})", code, strsignal(code)); }

int shell_status(const ChildResult& result) {
  return result.end == ChildResult::End::crashed ? 128 + result.code : result.code;
}

int end_like(const ChildResult& result) {
  if (result.end == ChildResult::End::crashed) {
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);  // Embers' own core would replace the program's
    std::fflush(nullptr);
    std::signal(result.code, SIG_DFL);
    std::raise(result.code);
  }
  return shell_status(result);
}

}  // namespace embers
