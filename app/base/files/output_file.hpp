#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace embers {

// A file that appears whole or not at all: it is written under another name, then renamed.
// Devices and pipes cannot be replaced, and are written directly.
class OutputFile {
 public:
  // With `renumber` no file is replaced, even one that another process is writing: the name gets
  // -2, -3 and so on.
  enum class IfTaken { replace, renumber };

  // Throws InputError if the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path, IfTaken if_taken = IfTaken::replace);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);

  // Returns the name that it got.
  std::filesystem::path commit();

  // For another program to write, in place of `write`.
  const std::filesystem::path& partial() const { return partial_; }

 private:
  void check() const;
  std::filesystem::path commit_as_new();

  IfTaken if_taken_;
  std::filesystem::path target_;
  std::filesystem::path partial_;
  std::ofstream stream_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// Throws InputError now for a path that would fail after a long run. Leaves nothing behind.
void require_writable(const std::filesystem::path& path);

}  // namespace embers
