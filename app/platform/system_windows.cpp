#include <io.h>
#include <windows.h>

#include "platform/system.hpp"

namespace embers {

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

void set_environment(const char* name, const std::string& value) { _putenv_s(name, value.c_str()); }

bool stderr_is_terminal() { return _isatty(2) != 0; }

void* library_symbol(const char* library, const char* symbol) {
  HMODULE module = library == nullptr ? GetModuleHandleA(nullptr) : LoadLibraryA(library);
  return module == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(module, symbol));
}

}  // namespace embers
