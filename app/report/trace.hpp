#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "core/output_file.hpp"
#include "measure/frame_clock.hpp"

namespace embers {

// A Chrome trace, streamed like the CSV. The host, OpenCL and OpenGL each have a track.
class Trace {
 public:
  explicit Trace(const std::filesystem::path& path);

  void add_frame(const FrameSample& sample, double start_ms, std::span<const Span> spans);
  void add_mark(std::string_view label, double at_ms);
  void commit();

 private:
  OutputFile file_;
};

}  // namespace embers
