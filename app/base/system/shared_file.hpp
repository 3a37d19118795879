// What both Embers and its layer need of the system. The layer lives in other people's programs, so
// nothing here throws, prints or keeps a file open. Paths are UTF-8.
#pragma once

#include <cstdint>
#include <string>

namespace embers {

// A file in memory, where another process sees each change.
class SharedFile {
 public:
  SharedFile() = default;
  ~SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  void map(const std::string& path, size_t bytes);

  // Null unless it is mapped.
  void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  [[maybe_unused]] size_t bytes_ = 0;
};

// With no `content` it holds zeros. False if it exists, or cannot be written whole.
bool create_private_file(const std::string& path, const void* content, size_t bytes);

int64_t own_process();
std::string working_folder_in_utf8();
std::string variable_in_utf8(const char* name);

// For a variable that was cut short.
void restore_variable(const char* name, const char* value);

// The one that has this address in it, whoever closes it.
void keep_library_loaded(const void* address);

// A child of fork() calls it first.
void call_after_fork(void (*function)());

// False where the process's other threads are gone by then, as on Windows.
bool call_at_exit(void (*function)());

}  // namespace embers
