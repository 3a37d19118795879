#pragma once

#include <exception>
#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "base/log.hpp"

namespace embers {

// A file that is written as the run goes. If that fails, as on a full disk, the run goes on
// without it, and `commit` throws.
template <class File>
class RunningFile {
 public:
  // An empty path writes no file.
  explicit RunningFile(const std::filesystem::path& path, const auto&... rest) {
    if (!path.empty()) file_.emplace(path, rest...);
  }

  template <class Write>
  void write(Write add) {
    try {
      if (file_) add(*file_);
    } catch (const Error& error) {
      log_message(fmt::format("{} The run goes on without it.", error.what()));
      failure_ = std::current_exception();
      file_.reset();
    }
  }

  bool is_open() const { return file_.has_value(); }

  void commit() {
    if (failure_) std::rethrow_exception(failure_);
    if (file_) file_->commit();
  }

 private:
  std::optional<File> file_;
  std::exception_ptr failure_;
};

}  // namespace embers
