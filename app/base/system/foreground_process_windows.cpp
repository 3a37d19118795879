#include <windows.h>
// This needs windows.h first.
#include <psapi.h>

#include <array>

#include "base/error.hpp"
#include "base/system/foreground_process.hpp"
#include "base/system/process_windows.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

// The console sends Ctrl-C to the program too.
BOOL WINAPI outlast_interrupt(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

using OpenedProcess = std::unique_ptr<void, decltype(&CloseHandle)>;
OpenedProcess open_process(int64_t process, DWORD rights) {
  return {OpenProcess(rights, FALSE, static_cast<DWORD>(process)), CloseHandle};
}

}  // namespace

const char path_list_separator = ';';

struct ForegroundProcess::Handles {
  PROCESS_INFORMATION child{};
};

ForegroundProcess::ForegroundProcess(std::vector<std::string> command,
                                     const std::map<std::string, std::string>& variables)
    : handles_(std::make_unique<Handles>()) {
  std::map<std::string, std::string> before;
  for (const auto& [name, value] : variables) {
    const char* old = std::getenv(name.c_str());
    before[name] = old == nullptr ? "" : old;
    set_environment(name.c_str(), value);
  }
  std::wstring line = windows_command_line(command);
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  const bool started = CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr,
                                      nullptr, &startup, &handles_->child);
  for (const auto& [name, value] : before) set_environment(name.c_str(), value);
  if (!started)
    throw InputError(
        "cannot start '{}'. After --, give the command as you would type it, with a script's "
        "interpreter first.",
        one_line(command.front()));
  SetConsoleCtrlHandler(outlast_interrupt, TRUE);
}

ForegroundProcess::~ForegroundProcess() {
  SetConsoleCtrlHandler(outlast_interrupt, FALSE);
  CloseHandle(handles_->child.hThread);
  CloseHandle(handles_->child.hProcess);
}

std::optional<ChildResult> ForegroundProcess::poll() {
  return ending_of(handles_->child.hProcess, 0);
}

bool ForegroundProcess::was_told_to_end() const { return false; }

std::set<std::filesystem::path> ForegroundProcess::libraries_named(std::string_view part) const {
  std::array<HMODULE, 1024> modules{};
  DWORD bytes = 0;
  EnumProcessModules(handles_->child.hProcess, modules.data(), sizeof modules, &bytes);
  std::set<std::filesystem::path> found;
  for (HMODULE module : modules) {
    if (module == nullptr) break;
    std::wstring name(4096, L'\0');
    name.resize(GetModuleFileNameExW(handles_->child.hProcess, module, name.data(),
                                     static_cast<DWORD>(name.size())));
    if (const std::filesystem::path path = name;
        lower_case(path.filename().string()).starts_with(part))
      found.insert(path);
  }
  return found;
}

bool process_runs(int64_t process) {
  const OpenedProcess opened = open_process(process, SYNCHRONIZE);
  return opened && WaitForSingleObject(opened.get(), 0) == WAIT_TIMEOUT;
}

std::optional<double> debugger_cpu_ms(int64_t process) {
  const OpenedProcess opened = open_process(process, PROCESS_QUERY_INFORMATION);
  BOOL is_debugged = FALSE;
  if (opened) CheckRemoteDebuggerPresent(opened.get(), &is_debugged);
  return is_debugged ? std::optional(0.0) : std::nullopt;
}

bool can_load_library(const std::filesystem::path& path) {
  HMODULE library = LoadLibraryW(path.c_str());
  return library != nullptr && FreeLibrary(library);
}

std::string crash_name(int code) {
  return fmt::format("exception {:#x}", static_cast<DWORD>(code));
}

int shell_status(const ChildResult& result) { return result.code; }

int end_like(const ChildResult& result) { return result.code; }

}  // namespace embers
