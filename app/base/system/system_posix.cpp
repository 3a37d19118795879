#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#include <sys/sysctl.h>
#endif

#include <array>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>

#include "base/system/system.hpp"

namespace embers {

void prepare_process() {}

#ifdef __APPLE__

std::string operating_system() { return "macos"; }

std::filesystem::path own_executable() {
  std::array<char, 4096> path{};
  uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return path.data();
}

bool debugger_attached() {
  std::array<int, 4> query{CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid()};
  kinfo_proc process{};
  size_t size = sizeof process;
  sysctl(query.data(), query.size(), &process, &size, nullptr, 0);
  return (process.kp_proc.p_flag & P_TRACED) != 0;
}

#else

std::string operating_system() {
  std::string names;
  std::ifstream release("/etc/os-release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with("ID=") || line.starts_with("ID_LIKE="))
      names += line.substr(line.find('=') + 1) + " ";
  }
  return names;
}

// The link itself, which still works after a rebuild has replaced the file.
std::filesystem::path own_executable() { return "/proc/self/exe"; }

bool debugger_attached() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "TracerPid:") return status >> word && word != "0";
  }
  return false;
}

#endif

namespace {

std::filesystem::path user_folder(const char* variable, [[maybe_unused]] const char* usual,
                                  [[maybe_unused]] const char* on_macos) {
  const char* chosen = std::getenv(variable);
  if (chosen != nullptr && *chosen == '/') return chosen;
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') return {};
#ifdef __APPLE__
  return std::filesystem::path(home) / on_macos;
#else
  return std::filesystem::path(home) / usual;
#endif
}

}  // namespace

std::filesystem::path user_cache_folder() {
  return user_folder("XDG_CACHE_HOME", ".cache", "Library/Caches");
}

std::filesystem::path user_config_folder() {
  return user_folder("XDG_CONFIG_HOME", ".config", "Library/Application Support");
}

double process_cpu_ms() { return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void spread_driver_threads() {
#ifdef __linux__
  // PoCL takes the first cores, even ones that this process is to keep off.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
      CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_ONLN))
    setenv("POCL_AFFINITY", "1", 0);
#endif
}

void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

std::shared_ptr<void> lock_own_file(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0) return nullptr;
  const std::shared_ptr<int> held(new int(file), [](const int* own) {
    close(*own);
    delete own;
  });
  struct stat status {};
  const bool is_own = fstat(file, &status) == 0 && status.st_uid == geteuid();
  return is_own && flock(file, LOCK_EX | LOCK_NB) == 0 ? held : nullptr;
}

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

bool loader_ignores_variables() { return false; }

std::string path_for_any_code_page(const std::filesystem::path& path) { return path.string(); }

}  // namespace embers
