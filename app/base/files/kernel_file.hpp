#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/temporary_folder.hpp"

namespace embers {

// A user's OpenCL source, with its `#include "..."` lines expanded. Doing that here lets a reload
// watch every file, keeps a driver's cache from serving a stale header, and works in any folder.
struct KernelFile {
  std::filesystem::path path;
  std::string source;  // with #line marks, so that errors name the user's files
  std::string code;    // without marks or comments
  std::vector<std::filesystem::path> files;    // that it was read from
  std::vector<std::filesystem::path> folders;  // in which includes are looked for too
  unsigned version = 1;                        // counts the reloads

  // Of one that came out of a screenshot. It holds the data files that came with it.
  std::shared_ptr<const TemporaryFolder> unpacked;

  // Where a file that its comments name is.
  std::filesystem::path data_file(const std::filesystem::path& named) const {
    return unpacked ? unpacked->path() / named.filename() : path.parent_path() / named;
  }

  std::string name() const { return path.filename().string(); }

  // Tells one edit from another in reports.
  std::string digest() const;

  // Whether `function` is followed by a bracket anywhere in the code.
  bool mentions(std::string_view function) const;
};

// Throws InputError.
KernelFile load_kernel_file(const std::filesystem::path& path,
                            std::vector<std::filesystem::path> folders = {});

// The same from text that no file holds. `headers` are more such texts, by their included names.
using Headers = std::map<std::string, std::string>;
KernelFile expand_kernel(const std::filesystem::path& name, std::string text,
                         std::vector<std::filesystem::path> folders, const Headers& headers = {});

// A line of a source, and where the #line marks before it say that it comes from.
struct SourceLine {
  std::string_view text;
  std::string_view file;  // empty before the first mark
  int line = 0;
  bool is_mark = false;
};
std::vector<SourceLine> source_lines(std::string_view source);

// From a `source` that has been expanded already.
KernelFile kernel_file_of(std::filesystem::path path, std::string source);

}  // namespace embers
