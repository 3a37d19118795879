#include "base/system/temporary_folder.hpp"

#include <random>

#include "base/error.hpp"
#include "base/files/output_file.hpp"
#include "base/system/system.hpp"

namespace embers {
namespace {

namespace fs = std::filesystem;

// Its maker holds a lock on this file, and writes the other only once it does.
constexpr const char* lock_name = "lock";
constexpr const char* locked_name = "made-by-embers";

void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored), end; entry != end; entry.increment(ignored)) {
    const fs::path& folder = entry->path();
    if (folder.filename().string().starts_with("embers-") && !entry->is_symlink(ignored) &&
        fs::exists(folder / locked_name, ignored) && lock_own_file(folder / lock_name) != nullptr)
      fs::remove_all(folder, ignored);
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder()
    : path_(fs::temp_directory_path() /
            fmt::format("embers-{:08x}{:08x}", std::random_device()(), std::random_device()())) {
  remove_abandoned(path_.parent_path());
  if (!fs::create_directory(path_)) throw Error("{} exists already.", path_.string());
  fs::permissions(path_, fs::perms::owner_all);
  write_file(path_ / lock_name, "");
  lock_ = lock_own_file(path_ / lock_name);
  if (lock_) write_file(path_ / locked_name, "");
}

TemporaryFolder::~TemporaryFolder() {
  lock_.reset();
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace embers
