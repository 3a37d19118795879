// The results of `embers bench`, as Markdown and as a report.
#pragma once

#include "compute/ceilings.hpp"
#include "measure/rates.hpp"

namespace embers {

struct BenchRun {
  std::string skipped;  // the reason; empty if it ran
  Resolved resolved;
  Summary summary;
  double step_gb_s = 0;
  Coverage coverage;
};

struct BenchRow {
  std::string scene;
  uint64_t particles = 0;
  BenchRun plain;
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
