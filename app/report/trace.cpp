#include "report/trace.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

Trace::Trace(const std::filesystem::path& path) : file_(path) {
  file_.write(R"({"displayTimeUnit":"ms","traceEvents":[)");
}

void Trace::add_event(std::string_view name, char phase, Track track, std::string_view rest) {
  file_.write(fmt::format(R"({}{{"name":{},"ph":"{}","pid":{},"tid":{},{}}})",
                          std::exchange(is_empty_, false) ? "\n" : ",\n", json_string(name), phase,
                          track.process, track.number, rest));
}

void Trace::name_process(int64_t process, std::string_view name) {
  add_event("process_name", 'M', {process},
            fmt::format(R"("args":{{"name":{}}})", json_string(name)));
}

void Trace::name_track(Track track, std::string_view name) {
  add_event("thread_name", 'M', track, fmt::format(R"("args":{{"name":{}}})", json_string(name)));
}

// Whole nanoseconds from both ends, so that rounding cannot make neighbours overlap.
void Trace::add_slice(std::string_view name, Track track, double start_ms, double ms,
                      std::string_view arguments) {
  const double start_ns = std::round(start_ms * 1e6);
  const double end_ns = std::round((start_ms + ms) * 1e6);
  add_event(name, 'X', track,
            fmt::format(R"("ts":{:.3f},"dur":{:.3f},"args":{{{}}})", start_ns / 1000,
                        (end_ns - start_ns) / 1000, arguments));
}

void Trace::add_mark(std::string_view label, double at_ms) {
  add_event(label, 'i', {}, fmt::format(R"("s":"p","ts":{})", at_ms * 1000));
}

void Trace::commit() {
  file_.write("\n]}\n");
  file_.commit();
}

}  // namespace embers
