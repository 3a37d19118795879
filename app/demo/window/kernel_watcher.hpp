#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/files/kernel_file.hpp"

namespace embers {

// Notices edits to the user's kernel and its includes. It reads them by name each time, so an
// editor may rewrite a file or replace it.
class KernelWatcher {
 public:
  // With `job_file`, it watches that, and the kernel that it names or holds.
  explicit KernelWatcher(const std::shared_ptr<const KernelFile>& running,
                         std::filesystem::path job_file = {});

  // Each new text once, when two looks in a row agree, so that a half-saved file is passed over.
  // Else null. Throws InputError, also once, if the file cannot be read.
  std::shared_ptr<const KernelFile> poll();

  bool watches(const KernelFile& file) const { return file.path == path_; }

 private:
  std::filesystem::path path_;  // empty if there is nothing to watch
  std::filesystem::path job_file_;
  std::vector<std::filesystem::path> folders_;
  std::string last_seen_;
  std::string last_given_;
  unsigned version_ = 1;
};

}  // namespace embers
