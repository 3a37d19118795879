#pragma once

#include <filesystem>
#include <memory>

namespace embers {

// Private to the user, and removed with all that is in it. Making one also removes those that a
// killed Embers left behind.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::shared_ptr<void> lock_;
};

}  // namespace embers
