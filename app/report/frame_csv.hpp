#pragma once

#include <filesystem>

#include "base/files/output_file.hpp"
#include "demo/status/frame_clock.hpp"
#include "demo/status/status.hpp"

namespace embers {

// One row a frame, streamed so that a long run takes no more memory than a short one.
class FrameCsv {
 public:
  FrameCsv(const std::filesystem::path& path, std::vector<std::string_view> kernels);
  void add(const FrameClock& frame, const Resolved& resolved, bool counts);
  void commit() { file_.commit(); }

 private:
  OutputFile file_;
  std::vector<std::string_view> kernels_;  // of every scene, since the user may switch
};

}  // namespace embers
