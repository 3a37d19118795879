#include <windows.h>

#include "base/system/shared_file.hpp"

namespace embers {
namespace {

// The profiled program's own code page may be any.
std::wstring widened(const std::string& text) {
  std::wstring wide(text.size() + 1, L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                  wide.data(), static_cast<int>(wide.size())));
  return wide;
}

std::string narrowed(const std::wstring& wide) {
  std::string text(3 * wide.size() + 1, '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                  text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

HANDLE open_shared(const std::string& path, DWORD disposition) {
  return CreateFileW(widened(path).c_str(), GENERIC_READ | GENERIC_WRITE,
                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, disposition,
                     FILE_ATTRIBUTE_TEMPORARY, nullptr);
}

}  // namespace

SharedFile::~SharedFile() {
  if (data_ != nullptr) UnmapViewOfFile(data_);
}

void SharedFile::map(const std::string& path, size_t bytes) {
  HANDLE file = open_shared(path, OPEN_EXISTING);
  if (file == INVALID_HANDLE_VALUE) return;
  if (HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READWRITE, 0, 0, nullptr)) {
    data_ = MapViewOfFile(mapping, FILE_MAP_ALL_ACCESS, 0, 0, bytes);
    CloseHandle(mapping);
  }
  CloseHandle(file);
}

bool create_private_file(const std::string& path, const void* content, size_t bytes) {
  HANDLE file = open_shared(path, CREATE_NEW);
  if (file == INVALID_HANDLE_VALUE) return false;
  const std::string zeros(content == nullptr ? bytes : 0, '\0');
  DWORD count = 0;
  WriteFile(file, content == nullptr ? zeros.data() : content, static_cast<DWORD>(bytes), &count,
            nullptr);
  CloseHandle(file);
  return count == bytes;
}

int64_t own_process() { return GetCurrentProcessId(); }

std::string working_folder_in_utf8() {
  std::wstring path(32768, L'\0');
  path.resize(GetCurrentDirectoryW(static_cast<DWORD>(path.size()), path.data()));
  return narrowed(path);
}

std::string variable_in_utf8(const char* name) {
  std::wstring value(32768, L'\0');
  value.resize(GetEnvironmentVariableW(widened(name).c_str(), value.data(),
                                       static_cast<DWORD>(value.size())));
  return narrowed(value);
}

void restore_variable(const char* name, const char* value) {
  SetEnvironmentVariableW(widened(name).c_str(), widened(value).c_str());
}

void keep_library_loaded(const void* address) {
  HMODULE library = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     static_cast<LPCWSTR>(address), &library);
}

void call_after_fork(void (* /*function*/)()) {}

bool call_at_exit(void (* /*function*/)()) { return false; }

}  // namespace embers
