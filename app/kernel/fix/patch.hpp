// The difference between two sources, as changes to the user's own files.
#pragma once

#include <set>

#include "base/files/kernel_file.hpp"
#include "measure/verdict/finding.hpp"

namespace embers {

class Patch {
 public:
  Patch() = default;
  // `changed` is the kernel's source after some edits. Where its files are gone or have changed
  // since, the patch is one to that source, as one file.
  Patch(const KernelFile& kernel, std::string_view changed);

  // Of another kernel in the same files.
  void add(const Patch& more);

  // For `git apply` and `patch -p1`, in `folder()`. It keeps each file's line ends.
  std::string diff() const;
  std::filesystem::path folder() const;  // empty for the working one
  bool is_for_files() const { return is_for_files_; }

  // The kernel's own file with the changes, if they are all in it and it will find its includes
  // from `destination`; else the whole source.
  std::string fixed_source(const std::filesystem::path& destination) const;

 private:
  struct File {
    std::vector<std::string> lines;  // with their ends
    std::set<size_t> removed;
    std::map<size_t, std::vector<std::string>> added;  // before that line
  };
  static std::vector<std::string> marked_lines(const File& file);
  bool change_files(const KernelFile& kernel, std::string_view changed);

  std::map<std::filesystem::path, File> files_;
  std::filesystem::path main_;
  std::string whole_;
  bool has_includes_ = false;
  bool is_for_files_ = false;
};

// Without its #line marks.
std::string plain_source(std::string_view source);

// In the user's own lines, for a line of `changed`, counted from 0.
Place place_before(const KernelFile& kernel, std::string_view changed, size_t line);

}  // namespace embers
