#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "core/output_file.hpp"
#include "measure/timing.hpp"

namespace embers {

// A stretch of a frame, in ms from its start.
struct Span {
  Timing what;
  double start_ms;
  double ms;
};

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
