#include "demo/window/kernel_watcher.hpp"

#include <utility>

#include "base/error.hpp"

namespace embers {

KernelWatcher::KernelWatcher(const std::shared_ptr<const KernelFile>& running) {
  std::error_code ignored;
  if (!running || !std::filesystem::is_regular_file(running->path, ignored))
    return;  // a pipe is read once
  path_ = running->path;
  folders_ = running->folders;
  version_ = running->version;
  last_seen_ = last_given_ = running->source;
}

std::shared_ptr<const KernelFile> KernelWatcher::poll() {
  if (path_.empty()) return nullptr;
  const auto is_news = [&](const std::string& seen) {
    return std::exchange(last_seen_, seen) == seen && std::exchange(last_given_, seen) != seen;
  };
  try {
    KernelFile file = load_kernel_file(path_, folders_);
    if (!is_news(file.source)) return nullptr;
    file.version = ++version_;
    return std::make_shared<KernelFile>(std::move(file));
  } catch (const InputError& error) {
    if (is_news(error.what())) throw;
    return nullptr;
  }
}

}  // namespace embers
