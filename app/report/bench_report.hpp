// The results of `embers bench`, as Markdown and as a report.
#pragma once

#include "demo/status/rates.hpp"

namespace embers {

struct BenchRun {
  std::string skipped;  // the reason; empty if it ran
  Resolved resolved;
  Summary summary;
  Timing main_kernel = Timing::main_kernel;
  Rates rates;
  std::vector<Reading> readings;
  Coverage coverage;
};

struct BenchRow {
  std::string scene;
  uint64_t particles = 0;
  std::string set;
  std::optional<double> bare_step_ms;  // on the host, with nothing drawn
  uint32_t bare_steps = 0;
  uint32_t settle_frames = 0;
  std::optional<BenchRun> plain;  // empty in a scene that is drawn one way only
  BenchRun ours;
};

struct Bench {
  bool headless = false;
  Settings settings;
  Status status;
  Ceilings ceilings;
  std::vector<BenchRow> rows;
};

std::string bench_markdown(const Bench& bench);
Json bench_report(const Bench& bench);

}  // namespace embers
