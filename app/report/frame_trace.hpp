#pragma once

#include <span>

#include "demo/status/frame_clock.hpp"
#include "report/trace.hpp"

namespace embers {

// The window's frames. The host, OpenCL and OpenGL each have a track.
class FrameTrace : public Trace {
 public:
  explicit FrameTrace(const std::filesystem::path& path);

  void add_frame(const FrameSample& sample, double start_ms, std::span<const Span> spans);
};

}  // namespace embers
