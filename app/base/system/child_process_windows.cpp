#include <windows.h>

#include <array>
#include <mutex>

#include "base/error.hpp"
#include "base/system/process_windows.hpp"

namespace embers {
namespace {

// Quotes by the rules of CommandLineToArgvW: backslashes double only before a quote.
std::wstring quoted_argument(const std::wstring& argument) {
  if (!argument.empty() && argument.find_first_of(L" \t\n\"") == std::wstring::npos)
    return argument;  // cmd.exe wants its flags bare
  std::wstring text = L"\"";
  size_t backslashes = 0;
  for (const wchar_t letter : argument) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L"\"";
}

}  // namespace

std::wstring windows_command_line(const std::vector<std::string>& words) {
  std::wstring line;
  for (const std::string& word : words)
    line += (line.empty() ? L"" : L" ") + quoted_argument(std::filesystem::path(word).wstring());
  return line;
}

std::optional<ChildResult> ending_of(void* process, unsigned wait_ms) {
  if (WaitForSingleObject(process, wait_ms) == WAIT_TIMEOUT) return std::nullopt;
  DWORD code = 0;
  GetExitCodeProcess(process, &code);
  return ChildResult{code >= 0xC0000000 ? ChildResult::End::crashed : ChildResult::End::exited,
                     static_cast<int>(code)};
}

struct ChildProcess::Handles {
  ~Handles() {
    for (HANDLE handle : {in, out, child.hThread, child.hProcess, job}) {
      if (handle != nullptr) CloseHandle(handle);
    }
  }

  HANDLE in = nullptr;
  HANDLE out = nullptr;
  HANDLE job = CreateJobObjectW(nullptr, nullptr);
  PROCESS_INFORMATION child{};
};

// No child has a console, so each is shielded.
ChildProcess::ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
                           bool /*shielded*/)
    : handles_(std::make_unique<Handles>()) {
  arguments.insert(arguments.begin(), program.string());
  std::wstring command = windows_command_line(arguments);

  static std::mutex spawning;  // else one child could inherit another's pipes
  const std::lock_guard lock(spawning);
  SECURITY_ATTRIBUTES inherited{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  if (!CreatePipe(&startup.hStdInput, &handles_->in, &inherited, 0) ||
      !CreatePipe(&handles_->out, &startup.hStdOutput, &inherited, 1 << 20))
    throw Error("cannot make a pipe.");
  startup.hStdError = startup.hStdOutput;
  for (HANDLE own : {handles_->in, handles_->out})
    SetHandleInformation(own, HANDLE_FLAG_INHERIT, 0);
  const bool started =
      CreateProcessW(nullptr, command.data(), nullptr, nullptr, TRUE, CREATE_NO_WINDOW, nullptr,
                     nullptr, &startup, &handles_->child);
  for (HANDLE theirs : {startup.hStdInput, startup.hStdOutput}) CloseHandle(theirs);
  if (!started) throw Error("cannot start {}.", program.string());
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(handles_->job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject(handles_->job, handles_->child.hProcess);
}

ChildProcess::~ChildProcess() {
  kill();
  WaitForSingleObject(handles_->child.hProcess, 2000);
}

// The system does it, through the job that the parent holds.
void end_with_parent() {}

void ChildProcess::kill() { TerminateProcess(handles_->child.hProcess, 1); }

void ChildProcess::send(std::string_view text) {
  DWORD count = 0;
  WriteFile(handles_->in, text.data(), static_cast<DWORD>(text.size()), &count, nullptr);
}

bool ChildProcess::deliver(std::string_view bytes, std::string& output) {
  send(bytes);
  return !poll(output);
}

void ChildProcess::close_input() {
  CloseHandle(handles_->in);
  handles_->in = nullptr;
}

std::optional<ChildResult> ChildProcess::poll(std::string& output) {
  DWORD count = 0;
  PeekNamedPipe(handles_->out, nullptr, 0, nullptr, &count, nullptr);
  std::optional<ChildResult> end = ending_of(handles_->child.hProcess, count > 0 ? 0 : 1);
  std::array<char, 16384> block{};
  if (PeekNamedPipe(handles_->out, nullptr, 0, nullptr, &count, nullptr) && count > 0 &&
      ReadFile(handles_->out, block.data(), static_cast<DWORD>(block.size()), &count, nullptr)) {
    output.append(block.data(), count);
    return std::nullopt;
  }
  return end;
}

}  // namespace embers
