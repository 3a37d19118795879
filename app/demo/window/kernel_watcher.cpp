#include "demo/window/kernel_watcher.hpp"

#include <utility>

#include "base/error.hpp"
#include "kernel/job/job_file.hpp"

namespace embers {

KernelWatcher::KernelWatcher(const std::shared_ptr<const KernelFile>& running,
                             std::filesystem::path job_file)
    : job_file_(std::move(job_file)) {
  std::error_code ignored;
  if (!running || running->unpacked ||
      !std::filesystem::is_regular_file(job_file_.empty() ? running->path : job_file_, ignored))
    return;  // a pipe is read once
  path_ = running->path;
  folders_ = running->folders;
  version_ = running->version;
  last_seen_ = last_given_ = job_file_.empty() ? running->source : job_text(load_job(job_file_));
}

std::shared_ptr<const KernelFile> KernelWatcher::poll() {
  if (path_.empty()) return nullptr;
  const auto is_news = [&](const std::string& seen) {
    return std::exchange(last_seen_, seen) == seen && std::exchange(last_given_, seen) != seen;
  };
  try {
    const std::optional<Job> job =
        job_file_.empty() ? std::nullopt : std::optional(load_job(job_file_));
    KernelFile file = job ? *job->kernel : load_kernel_file(path_, folders_);
    if (!is_news(job ? job_text(*job) : file.source)) return nullptr;
    path_ = file.path;
    file.version = ++version_;
    return std::make_shared<KernelFile>(std::move(file));
  } catch (const InputError& error) {
    if (is_news(error.what())) throw;
    return nullptr;
  }
}

}  // namespace embers
