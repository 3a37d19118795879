#include "base/files/output_file.hpp"

#include <cerrno>
#include <cstring>
#include <random>

#include "base/error.hpp"

namespace embers {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path, IfTaken if_taken)
    : if_taken_(if_taken), target_(path) {
  std::error_code error;
  const fs::file_status status = if_taken == IfTaken::replace
                                     ? fs::status(path, error)
                                     : fs::file_status(fs::file_type::not_found);
  if (fs::is_directory(status) || !path.has_filename()) {
    throw InputError("cannot write '{}': give the name of a file, not a folder.", path.string());
  }
  if (fs::is_regular_file(status)) {
    if (!std::ofstream(path, std::ios::app)) {
      throw InputError("cannot replace {}: {}. Choose another name.", path.string(),
                       std::strerror(errno));
    }
    target_ = fs::canonical(path);  // a link stays a link
  }
  if (error && status.type() != fs::file_type::not_found) {
    throw InputError("cannot write {}: {}. Choose another path.", path.string(), error.message());
  }
  if (!fs::is_other(status)) {
    partial_ = target_.parent_path() / fmt::format(".embers-{:08x}.part", std::random_device()());
  }
  stream_.open(partial_.empty() ? target_ : partial_, std::ios::binary);
  if (!stream_) {
    throw InputError("cannot write {}: {}. Choose a folder that exists and that you may write to.",
                     path.string(), std::strerror(errno));
  }
  if (fs::is_regular_file(status)) fs::permissions(partial_, status.permissions(), error);
}

OutputFile::~OutputFile() {
  stream_.close();
  std::error_code ignored;
  fs::remove(partial_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  check();
}

fs::path OutputFile::commit() {
  stream_.close();
  check();
  if (partial_.empty()) return target_;
  if (if_taken_ == IfTaken::renumber) return commit_as_new();
  std::error_code error;
  fs::rename(partial_, target_, error);
  if (error) throw Error("cannot write {}: {}.", target_.string(), error.message());
  return target_;
}

// Only one process can make a folder, so that serves as the lock on the name.
fs::path OutputFile::commit_as_new() {
  for (int copy = 1;; ++copy) {
    const std::string name =
        fmt::format("{}{}{}", target_.stem().string(), copy == 1 ? "" : fmt::format("-{}", copy),
                    target_.extension().string());
    fs::path path = target_.parent_path() / name;
    const fs::path lock = target_.parent_path() / fmt::format(".{}.lock", name);
    std::error_code error;
    if (!fs::create_directory(lock, error)) {
      // The library calls it an error if the holder lets go just as we find it taken.
      if (!error || error == std::errc::file_exists) continue;
      throw Error("cannot write {}: {}.", path.string(), error.message());
    }
    const bool is_new = !fs::exists(fs::symlink_status(path));
    if (is_new) fs::rename(partial_, path, error);
    fs::remove(lock);
    if (error) throw Error("cannot write {}: {}.", path.string(), error.message());
    if (is_new) return path;
  }
}

void OutputFile::check() const {
  if (!stream_) throw Error("cannot write {}: {}.", target_.string(), std::strerror(errno));
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return;  // opening and closing a pipe would end its reader
  const OutputFile trial(path);
}

}  // namespace embers
