#pragma once

#include <filesystem>

#include "core/output_file.hpp"
#include "measure/status.hpp"
#include "measure/timing.hpp"

namespace embers {

// One row a frame, streamed so that a long run takes no more memory than a short one.
class FrameCsv {
 public:
  explicit FrameCsv(const std::filesystem::path& path);
  void add(const FrameSample& sample, const Resolved& resolved);
  void commit() { file_.commit(); }

 private:
  OutputFile file_;
};

}  // namespace embers
