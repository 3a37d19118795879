#include "report/bench_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "report/markdown.hpp"
#include "report/measurements_report.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

double work_ms(const BenchRun& run) { return run.summary[Timing::work].median; }

bool has_ratio(const BenchRow& row) {
  return row.plain && row.plain->skipped.empty() && row.ours.skipped.empty();
}

Row run_row(const Bench& bench, const BenchRow& row, bool ours) {
  const BenchRun& run = ours ? row.ours : *row.plain;
  Row cells{std::string(row.scene), format_count(row.particles), ours ? "**Embers**: " : "plain: "};
  if (!run.skipped.empty())
    return {cells[0], cells[1], cells[2] + "skipped, " + markdown_text(run.skipped)};
  cells[2] += fmt::format("{}, {}, {}", name_of(run.resolved.renderer), name_of(run.resolved.state),
                          name_of(run.resolved.interop));
  // A scene that counts interactions moves next to no bytes; its rate follows the table.
  const double gb_s = run.rates.interactions_per_s > 0 ? 0 : run.rates.kernel_gb_s;
  cells.insert(
      cells.end(),
      {format_duration(work_ms(run)),
       ours && has_ratio(row) ? fmt::format("**{:.1f}×**", work_ms(*row.plain) / work_ms(run)) : "",
       format_duration(run.summary[run.main_kernel].median),
       gb_s > 0 ? fmt::format("{:.{}f}", gb_s, gb_s < 10 ? 1 : 0) : "",
       gb_s > 0 ? format_share(gb_s, bench.ceilings.bandwidth_gb_s()) : "",
       format_share(static_cast<double>(run.coverage.particles_on_screen),
                    static_cast<double>(row.particles)),
       format_share(static_cast<double>(run.coverage.lit_pixels),
                    static_cast<double>(bench.settings.size.pixels()))});
  return cells;
}

// The figures that only some scenes have; empty if there are none.
std::string scene_line(const BenchRow& row) {
  if (!row.ours.skipped.empty()) return "";
  std::vector<std::string> figures;
  if (row.ours.rates.interactions_per_s > 0) {
    figures.push_back(
        fmt::format("{} interactions/s", format_rate(row.ours.rates.interactions_per_s)));
    if (has_ratio(row))
      figures.back() +=
          fmt::format(" (plain: {})", format_rate(row.plain->rates.interactions_per_s));
  }
  if (row.bare_step_ms) {
    figures.push_back(fmt::format("{} a step over the first {}, host time included",
                                  format_duration(*row.bare_step_ms),
                                  format_count(row.bare_steps)));
  }
  if (row.settle_frames > 0)
    figures.push_back(fmt::format("Timed after {} frames", row.settle_frames));
  for (const Reading& reading : row.ours.readings) {
    if (!reading.text.empty()) figures.push_back(reading.text);
  }
  if (figures.empty()) return "";
  return fmt::format("- {}, {}{}: {}.\n", row.scene, format_count(row.particles),
                     row.set.empty() ? "" : fmt::format(", `--set {}`", row.set),
                     fmt::join(figures, ". "));
}

Json run_json(const Bench& bench, const BenchRun& run) {
  if (!run.skipped.empty()) return {{"status", "skipped"}, {"reason", run.skipped}};
  return {{"status", "ok"},
          {"resolved", to_json(run.resolved)},
          {"timings_ms", to_json(run.summary)},
          {"step_ms", to_json(run.summary[run.main_kernel])},
          {"step_gb_s", run.rates.kernel_gb_s},
          {"share_of_ceiling", run.rates.kernel_gb_s / bench.ceilings.bandwidth_gb_s()},
          {"interactions_per_s",
           run.rates.interactions_per_s > 0 ? Json(run.rates.interactions_per_s) : Json()},
          {"readings", to_json(run.readings)},
          {"coverage", to_json(run.coverage)}};
}

}  // namespace

std::string bench_markdown(const Bench& bench) {
  const Ceilings& ceilings = bench.ceilings;
  std::string text = fmt::format(
      "{}; OpenGL on {}; {}x{} {}, overlay on.\n", device_markdown(bench.status.device()),
      markdown_text(bench.status.gl.renderer), bench.settings.size.width,
      bench.settings.size.height, bench.headless ? "off screen" : "in a window");
  if (ceilings.gflops == 0) return text + "\nIt was interrupted before anything was measured.\n";
  text += table_of({{"copy", "read", "fp32", "launch latency"},
                    {fmt::format("{:.0f} GB/s", ceilings.copy_gb_s),
                     fmt::format("{:.0f} GB/s", ceilings.read_gb_s),
                     fmt::format("{:.0f} GFLOP/s", ceilings.gflops),
                     fmt::format("{:.1f} µs", ceilings.launch_us)}},
                   "");
  std::vector<Row> rows{{"scene", "particles", "way", "frame", "faster", "kernel", "GB/s",
                         "of ceiling", "on screen", "pixels lit"}};
  for (const BenchRow& row : bench.rows) {
    if (row.plain) rows.push_back(run_row(bench, row, false));
    rows.push_back(run_row(bench, row, true));
  }
  text += table_of(rows, "lrl");
  std::string scenes;
  for (const BenchRow& row : bench.rows) scenes += scene_line(row);
  if (!scenes.empty()) text += "\n" + scenes;
  text +=
      "\nMedians. A frame has all of its GPU work finished, and leaves out the swap. The kernel is "
      "the scene's main one. The ceiling is the higher of copy and read; a kernel whose data fits "
      "in cache can pass it.\n";
  for (const Warning& warning : bench.status.warnings)
    text += fmt::format("\n{}\n", markdown_text(warning.text));
  return text;
}

Json bench_report(const Bench& bench) {
  Json report = report_header(bench.status.device());
  report["gl"] = to_json(bench.status.gl);
  report["settings"] = to_json(bench.settings);
  report["ceilings"] = bench.ceilings.gflops > 0 ? to_json(bench.ceilings) : Json();
  report["rows"] = Json::array();
  for (const BenchRow& row : bench.rows) {
    report["rows"].push_back(
        {{"scene", row.scene},
         {"particles", row.particles},
         {"set", row.set},
         {"bare_step_ms", row.bare_step_ms ? Json(*row.bare_step_ms) : Json()},
         {"plain",
          run_json(bench, row.plain.value_or(BenchRun{.skipped = "it is drawn one way only."}))},
         {"ours", run_json(bench, row.ours)},
         {"ratio", has_ratio(row) ? Json(work_ms(*row.plain) / work_ms(row.ours)) : Json()}});
  }
  report["warnings"] = to_json(bench.status.warnings);
  return report;
}

}  // namespace embers
