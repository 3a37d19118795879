#include <windows.h>

#include <array>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "platform/child_process.hpp"

namespace embers {
namespace {

// Quotes by the rules of CommandLineToArgvW: backslashes double only before a quote.
std::wstring quoted_argument(const std::wstring& argument) {
  std::wstring text = L"\"";
  size_t backslashes = 0;
  for (const wchar_t letter : argument) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L"\"";
}

void read_available(HANDLE pipe, std::string& output) {
  std::array<char, 4096> block{};
  DWORD count = 0;
  while (PeekNamedPipe(pipe, nullptr, 0, nullptr, &count, nullptr) && count > 0 &&
         ReadFile(pipe, block.data(), static_cast<DWORD>(block.size()), &count, nullptr)) {
    output.append(block.data(), count);
    if (output.size() > 64 * kibi) output.erase(0, output.size() - 64 * kibi);
  }
}

}  // namespace

ChildResult run_child(const std::filesystem::path& program, std::vector<std::string> arguments,
                      std::chrono::milliseconds limit) {
  std::wstring command = quoted_argument(program.wstring());
  for (const std::string& argument : arguments) {
    command += L" " + quoted_argument(std::filesystem::path(argument).wstring());
  }

  SECURITY_ATTRIBUTES inherited{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};
  HANDLE reader = nullptr;
  HANDLE writer = nullptr;
  if (!CreatePipe(&reader, &writer, &inherited, 0)) throw Error("cannot make a pipe.");
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdOutput = writer;
  startup.hStdError = writer;
  PROCESS_INFORMATION child{};
  const bool started = CreateProcessW(nullptr, command.data(), nullptr, nullptr, TRUE,
                                      CREATE_NO_WINDOW, nullptr, nullptr, &startup, &child);
  CloseHandle(writer);
  if (!started) {
    CloseHandle(reader);
    throw Error("cannot start {}.", program.string());
  }

  ChildResult result;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (WaitForSingleObject(child.hProcess, 5) == WAIT_TIMEOUT) {
    read_available(reader, result.output);
    if (std::chrono::steady_clock::now() >= deadline) {
      TerminateProcess(child.hProcess, 1);
      result.end = ChildResult::End::timed_out;
      break;
    }
  }
  read_available(reader, result.output);
  DWORD code = 0;
  GetExitCodeProcess(child.hProcess, &code);
  if (code >= 0xC0000000) result.end = ChildResult::End::crashed;
  result.code = static_cast<int>(code);
  for (HANDLE handle : {reader, child.hThread, child.hProcess}) CloseHandle(handle);
  return result;
}

}  // namespace embers
