#include "report/frame_trace.hpp"

#include <fmt/format.h>

namespace embers {
namespace {

constexpr Trace::Track host_track{1, 1};
constexpr Trace::Track opencl_track{1, 2};
constexpr Trace::Track opengl_track{1, 3};

Trace::Track track_of(Timing timing) {
  if (timing == Timing::draw) return opengl_track;
  return timing > Timing::draw ? opencl_track : host_track;
}

}  // namespace

FrameTrace::FrameTrace(const std::filesystem::path& path) : Trace(path) {
  name_process(1, "Embers");
  name_track(host_track, "Host");
  name_track(opencl_track, "OpenCL");
  name_track(opengl_track, "OpenGL");
}

void FrameTrace::add_frame(const FrameSample& sample, double start_ms,
                           std::span<const Span> spans) {
  const std::string number = fmt::format(R"("frame":{})", sample.number);
  add_slice(info_of(Timing::frame).key, host_track, start_ms,
            spans.back().start_ms + spans.back().ms, number);
  for (const Span& span : spans) {
    add_slice(span.kernel.empty() ? info_of(span.what).key : span.kernel, track_of(span.what),
              start_ms + span.start_ms,
              span.what == Timing::draw ? sample.ms[Timing::draw] : span.ms, number);
  }
}

}  // namespace embers
