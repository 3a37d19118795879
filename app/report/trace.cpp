#include "report/trace.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "core/settings_fields.hpp"

namespace embers {
namespace {

enum Track { host = 1, opencl, opengl };

Track track_of(Timing timing) {
  if (timing == Timing::draw) return opengl;
  return timing > Timing::draw ? opencl : host;
}

// Whole nanoseconds from both ends, so that rounding cannot make neighbours overlap.
std::string slice(const Span& span, double start_ms, double ms, uint64_t frame) {
  const double start_ns = std::round(start_ms * 1e6);
  const double end_ns = std::round((start_ms + ms) * 1e6);
  return fmt::format(
      R"(,{}{{"name":"{}","ph":"X","pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"frame":{}}}}})",
      '\n', span.kernel.empty() ? info_of(span.what).key : span.kernel,
      static_cast<int>(track_of(span.what)), start_ns / 1000, (end_ns - start_ns) / 1000, frame);
}

}  // namespace

Trace::Trace(const std::filesystem::path& path) : file_(path) {
  file_.write(R"({"displayTimeUnit":"ms","traceEvents":[
{"name":"process_name","ph":"M","pid":1,"args":{"name":"Embers"}},
{"name":"thread_name","ph":"M","pid":1,"tid":1,"args":{"name":"Host"}},
{"name":"thread_name","ph":"M","pid":1,"tid":2,"args":{"name":"OpenCL"}},
{"name":"thread_name","ph":"M","pid":1,"tid":3,"args":{"name":"OpenGL"}})");
}

void Trace::add_frame(const FrameSample& sample, double start_ms, std::span<const Span> spans) {
  const Span& last = spans.back();
  std::string events = slice({Timing::frame}, start_ms, last.start_ms + last.ms, sample.number);
  for (const Span& span : spans) {
    events += slice(span, start_ms + span.start_ms,
                    span.what == Timing::draw ? sample.ms[Timing::draw] : span.ms, sample.number);
  }
  file_.write(events);
}

void Trace::add_mark(std::string_view label, double at_ms) {
  const Json event = {{"name", label}, {"ph", "i"}, {"s", "p"},
                      {"pid", 1},      {"tid", 1},  {"ts", at_ms * 1000}};
  file_.write(",\n" + event.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void Trace::commit() {
  file_.write("\n]}\n");
  file_.commit();
}

}  // namespace embers
