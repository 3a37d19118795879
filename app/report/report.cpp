#include "report/report.hpp"

#include "base/files/kernel_file.hpp"
#include "base/version.hpp"
#include "demo/status/frame_verdict.hpp"
#include "demo/status/rates.hpp"
#include "report/measurements_report.hpp"

namespace embers {
namespace {

Json physics_json(const Status& status) {
  Json physics = {{"dt", status.pace.dt}, {"time_s", status.scene_seconds}};
  for (size_t i = 0; i < status.parameters.size(); ++i) {
    const Parameter& parameter = status.parameters[i];
    const double value = status.parameter_values[i];
    physics[std::string(parameter.name)] =
        parameter.choices.empty() ? Json(value)
                                  : Json(parameter.choices[static_cast<size_t>(value)]);
  }
  return physics;
}

Json kernels_json(const Status& status, const Summary& summary, const Measurements& measured) {
  Json kernels = Json::array();
  for (const KernelWork& work : status.kernels) {
    kernels.push_back(
        {{"name", work.name},
         {"local_size", to_json(LocalSize{work.shape.width, work.shape.height, work.shape.depth})},
         {"bytes", work.bytes ? Json(*work.bytes) : Json()},
         {"flops", work.flops ? Json(*work.flops) : Json()},
         {"ms", to_json(summary[work.timing])},
         {"roofline", to_json(roofline_point(work, summary, measured))}});
  }
  return kernels;
}

Json marks_json(const History& history) {
  Json marks = Json::array();
  for (const Mark& mark : history.marks()) {
    const auto medians = [&](const Summary& side) {
      return Json{{"work", side[Timing::work].median}, {"step", side[mark.kernel].median}};
    };
    marks.push_back({{"frame", mark.first_frame},
                     {"label", mark.label()},
                     {"kernel", mark.kernel_name},
                     {"effect", mark.effect_on(mark.kernel).words},
                     {"before_ms", medians(mark.before)},
                     {"after_ms", medians(mark.after)}});
  }
  return marks;
}

}  // namespace

Json to_json(const Stats& stats) {
  return {{"count", stats.count}, {"median", stats.median}, {"mean", stats.mean},
          {"min", stats.min},     {"max", stats.max},       {"p95", stats.p95},
          {"p99", stats.p99}};
}

Json to_json(const DeviceFacts& device) {
  return {{"name", device.name},
          {"platform", device.platform},
          {"driver", device.driver},
          {"type", name_of(device.type)},
          {"compute_units", device.compute_units},
          {"memory_bytes", device.memory_bytes},
          {"max_local_size", device.max_local_size}};
}

Json to_json(const GlFacts& gl) { return {{"renderer", gl.renderer}, {"version", gl.version}}; }

Json to_json(const Resolved& resolved) {
  return {{"particles", resolved.particles},
          {"local_size", to_json(LocalSize{resolved.local_size})},
          {"items_per_work_item", resolved.items_per_work_item},
          {"state", name_of(resolved.state)},
          {"build", name_of(resolved.build)},
          {"interop", name_of(resolved.interop)},
          {"renderer", name_of(resolved.renderer)}};
}

Json to_json(const Summary& summary) {
  Json timings;
  for (const TimingInfo& timing : timing_table) {
    timings[std::string(timing.key)] = to_json(summary[timing.id]);
  }
  return timings;
}

Json to_json(const Coverage& coverage) {
  return {{"particles_on_screen", coverage.particles_on_screen},
          {"lit_pixels", coverage.lit_pixels}};
}

Json to_json(const std::vector<PathStatus>& paths) {
  Json list = Json::array();
  for (const PathStatus& path : paths) {
    list.push_back(
        {{"path", name_of(path.path)}, {"status", name_of(path.state)}, {"reason", path.reason}});
    if (path.fixed_cost_ms > 0) list.back()["fixed_cost_ms"] = path.fixed_cost_ms;
  }
  return list;
}

Json to_json(const std::vector<Reading>& readings) {
  Json object = Json::object();
  for (const Reading& reading : readings) object[reading.key] = reading.value;
  return object;
}

Json to_json(const std::vector<Warning>& warnings) {
  Json list = Json::array();
  for (const Warning& warning : warnings)
    list.push_back({{"id", warning.id}, {"text", warning.text}});
  return list;
}

Json to_json(const std::shared_ptr<const KernelFile>& file) {
  return file ? Json{{"name", file->name()}, {"digest", file->digest()}} : Json();
}

Json report_header(const DeviceFacts& device) {
  return {{"format", report_format}, {"version", version()}, {"device", to_json(device)}};
}

Json run_report(const Settings& settings, const Status& status, const History& history,
                const Measurements& measured, uint64_t frames) {
  const Rates rates = rates_of(status, history.summary());
  Json report = report_header(status.device());
  report["gl"] = to_json(status.gl);
  report["settings"] = to_json(settings);
  report["kernel_file"] = to_json(settings.kernel);
  report["resolved"] = to_json(status.resolved);
  report["interop_paths"] = to_json(status.paths);
  report["build"] = {{"options", status.build.options}, {"ms", status.build.ms}};
  report["device_bytes"] = status.device_bytes;
  report["physics"] = physics_json(status);
  report["frames"] = frames;
  report["wall_s"] = status.wall_seconds;
  report["timings_ms"] = to_json(history.summary());
  report["kernels"] = kernels_json(status, history.summary(), measured);
  report["resources"] = to_json(status.resources);
  report["rates"] = {
      {"fps", rates.fps},
      {"one_percent_low_fps", rates.one_percent_low_fps},
      {"particles_per_s", rates.particles_per_s},
      {"step_gb_s", status.kernels.front().bytes ? Json(rates.kernel_gb_s) : Json()}};
  if (status.pace.interactions > 0)
    report["rates"]["interactions_per_s"] = rates.interactions_per_s;
  report["readings"] = to_json(status.readings);
  add_measurements(report, measured);
  report["verdict"]["gist"] = frame_gist(status.kernels, history.latest());
  report["marks"] = marks_json(history);
  report["warnings"] = to_json(status.warnings);
  return report;
}

}  // namespace embers
