#include <io.h>
#include <windows.h>
// It needs windows.h first.
#include <mmsystem.h>

#include <algorithm>
#include <array>

#include "base/system/system.hpp"

namespace embers {

// The manifest makes the process's own code page UTF-8.
void prepare_process() {
  SetConsoleOutputCP(CP_UTF8);
  timeBeginPeriod(1);  // else a sleep takes 15.6 ms at least
}

std::string operating_system() { return "windows"; }

std::filesystem::path own_executable() {
  std::wstring path(32768, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

std::filesystem::path user_cache_folder() {
  const wchar_t* folder = _wgetenv(L"LOCALAPPDATA");
  return folder == nullptr ? L"" : folder;
}

std::filesystem::path user_config_folder() {
  const wchar_t* folder = _wgetenv(L"APPDATA");
  return folder == nullptr ? L"" : folder;
}

bool debugger_attached() { return IsDebuggerPresent() != 0; }

double process_cpu_ms() {
  FILETIME unused{}, kernel{}, user{};
  GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user);
  return (user.dwHighDateTime * 0x1p32 + user.dwLowDateTime) / 1e4;
}

void spread_driver_threads() {}

void set_environment(const char* name, const std::string& value) { _putenv_s(name, value.c_str()); }

std::shared_ptr<void> lock_own_file(const std::filesystem::path& path) {
  HANDLE file = CreateFileW(path.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_EXISTING, 0, nullptr);
  return file == INVALID_HANDLE_VALUE ? nullptr : std::shared_ptr<void>(file, CloseHandle);
}

bool stderr_is_terminal() { return _isatty(2) != 0; }

bool loader_ignores_variables() {
  HANDLE token = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) == 0) return false;
  TOKEN_ELEVATION elevation{};
  DWORD size = 0;
  GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size);
  CloseHandle(token);
  return elevation.TokenIsElevated != 0;
}

std::string path_for_any_code_page(const std::filesystem::path& path) {
  if (std::ranges::all_of(path.native(), [](wchar_t letter) { return letter < 128; }))
    return path.string();
  std::wstring folder(32768, L'\0');
  folder.resize(GetShortPathNameW(path.parent_path().c_str(), folder.data(),
                                  static_cast<DWORD>(folder.size())));
  return (folder.empty() ? path : folder / path.filename()).string();
}

}  // namespace embers
