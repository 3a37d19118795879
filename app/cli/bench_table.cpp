#include "cli/bench_table.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "core/version.hpp"
#include "measure/report.hpp"

#include "measure/findings_report.hpp"

namespace embers {
namespace {

double work_ms(const BenchRun& run) { return run.summary[Timing::work].median; }

std::string percent(double part, double whole) {
  return fmt::format("{:.0f}%", 100 * part / whole);
}

std::string run_line(const Bench& bench, const BenchRow& row, bool ours) {
  const BenchRun& run = ours ? row.ours : row.plain;
  const std::string start = fmt::format("| {} | {} | {}", row.scene, format_count(row.particles),
                                        ours ? "**Embers**" : "plain");
  if (!run.skipped.empty())
    return fmt::format("{}: skipped, {} | | | | | | | |\n", start, markdown_text(run.skipped));
  const bool compared = ours && row.plain.skipped.empty();
  return fmt::format("{}: {}, {}, {} | {} | {} | {} | {:.0f} | {} | {} | {} |\n", start,
                     name_of(run.resolved.renderer), name_of(run.resolved.state),
                     name_of(run.resolved.interop), format_duration(work_ms(run)),
                     compared ? fmt::format("**{:.1f}×**", work_ms(row.plain) / work_ms(run)) : "",
                     format_duration(run.summary[Timing::step].median), run.step_gb_s,
                     percent(run.step_gb_s, bench.ceilings.bandwidth_gb_s()),
                     percent(static_cast<double>(run.coverage.particles_on_screen),
                             static_cast<double>(row.particles)),
                     percent(static_cast<double>(run.coverage.lit_pixels),
                             static_cast<double>(bench.settings.size.pixels())));
}

Json run_json(const Bench& bench, const BenchRun& run) {
  if (!run.skipped.empty()) return {{"status", "skipped"}, {"reason", run.skipped}};
  return {{"status", "ok"},
          {"resolved", to_json(run.resolved)},
          {"timings_ms", to_json(run.summary)},
          {"step_ms", to_json(run.summary[Timing::step])},
          {"step_gb_s", run.step_gb_s},
          {"share_of_ceiling", run.step_gb_s / bench.ceilings.bandwidth_gb_s()},
          {"coverage", to_json(run.coverage)}};
}

}  // namespace

std::string bench_markdown(const Bench& bench) {
  const DeviceFacts& device = bench.status.device();
  const Ceilings& ceilings = bench.ceilings;
  std::string text = fmt::format(
      "Embers {} on {} ({}, driver {}); OpenGL on {}; {}x{} {}, overlay on.\n\n", version(),
      markdown_text(device.name), markdown_text(device.platform), markdown_text(device.driver),
      markdown_text(bench.status.gl.renderer), bench.settings.size.width,
      bench.settings.size.height, bench.headless ? "off screen" : "in a window");
  text += fmt::format(
      "| copy | read | fp32 | launch latency |\n|--:|--:|--:|--:|\n| {:.0f} GB/s | {:.0f} GB/s | "
      "{:.0f} GFLOP/s | {:.1f} µs |\n\n",
      ceilings.copy_gb_s, ceilings.read_gb_s, ceilings.gflops, ceilings.launch_us);
  text +=
      "| scene | particles | way | frame | faster | step | GB/s | of ceiling | on screen | pixels "
      "lit |\n|---|--:|---|--:|--:|--:|--:|--:|--:|--:|\n";
  for (const BenchRow& row : bench.rows)
    text += run_line(bench, row, false) + run_line(bench, row, true);
  text +=
      "\nMedians. A frame has all of its GPU work finished, and leaves out the swap. The ceiling "
      "is the higher of copy and read; a step whose data fits in cache can pass it.\n";
  for (const Warning& warning : bench.status.warnings)
    text += fmt::format("\n{}\n", markdown_text(warning.text));
  return text;
}

Json bench_report(const Bench& bench) {
  Json report = report_header(bench.status.device());
  report["gl"] = to_json(bench.status.gl);
  report["settings"] = to_json(bench.settings);
  report["ceilings"] = to_json(bench.ceilings);
  for (const BenchRow& row : bench.rows) {
    const bool compared = row.plain.skipped.empty() && row.ours.skipped.empty();
    report["rows"].push_back(
        {{"scene", row.scene},
         {"particles", row.particles},
         {"plain", run_json(bench, row.plain)},
         {"ours", run_json(bench, row.ours)},
         {"ratio", compared ? Json(work_ms(row.plain) / work_ms(row.ours)) : Json()}});
  }
  report["warnings"] = to_json(bench.status.warnings);
  return report;
}

}  // namespace embers
