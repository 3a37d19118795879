// Figures and sentences that could mislead.
#include <fmt/format.h>

#include <regex>

#include "base/files/output_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/device/busy_machine.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/command_reports.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

Stats steady(double ms) { return summarise(std::vector(9, ms)); }

Measurements swept_then_examined(double swept_ms, double examined_ms) {
  KernelSweep sweep{
      "k", 8, {{{32}, {.ms = steady(swept_ms)}}, {{64}, {.ms = steady(2 * swept_ms)}}}};
  sweep.rank();
  return {.evidence = {{.kernel = "k",
                        .local_size = {32},
                        .whole = steady(examined_ms),
                        .debug = steady(3 * examined_ms)}},
          .sweeps = {sweep}};
}

TEST(Figures, OneLaunchHasOneTimeAndALongDriftIsSaid) {
  Measurements drifted = swept_then_examined(7.70, 6.01);
  const std::vector<Warning> warnings = reconcile(drifted);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(warnings[0].id, "busy-machine");
  EXPECT_EQ(drifted.evidence[0].whole.median, 7.70);
  EXPECT_NEAR(drifted.evidence[0].debug.median, 3 * 7.70, 1e-9);

  Measurements calm = swept_then_examined(7.70, 7.5);
  EXPECT_TRUE(reconcile(calm).empty());
  EXPECT_EQ(calm.evidence[0].whole.median, 7.70);
}

TEST(Figures, ACeilingFromABusyMachineIsDoubted) {
  const DeviceFacts cpu{.type = DeviceType::cpu, .compute_units = 1};
  EXPECT_EQ(doubt_about(cpu, {steady(2), 320, 326, 1}), "");
  EXPECT_TRUE(has(doubt_about(cpu, {steady(4), 159, 326, 1}), "has given 326"));
  EXPECT_TRUE(has(doubt_about(cpu, {steady(4), 159, 0, 0.5}), "50% of the CPU"));
  EXPECT_TRUE(has(doubt_about(cpu, {summarise({2, 4, 4}), 159, 0, 1}), "from 2.00 ms"));
}

TEST(Figures, TheLaunchVerdictQuotesAnEmptyKernelOnlyWhereItAgrees) {
  const Ceilings ceilings{.copy_gb_s = 10, .gflops = 100, .launch_us = 10};
  const auto judged = [&](double whole_ms, double empty_ms) {
    return judge_kernel({.kernel = "k", .whole = steady(whole_ms), .empty = steady(empty_ms)},
                        ceilings);
  };
  EXPECT_TRUE(has(judged(0.012, 0.011).text, "an empty one takes 11.0 µs"));
  for (const double empty_ms : {0.001, 0.12}) {
    EXPECT_EQ(judged(0.012, empty_ms).bound, Bound::launch);
    EXPECT_FALSE(has(judged(0.012, empty_ms).text, "empty"));
  }
  EXPECT_NE(judged(1, 10).bound, Bound::launch);
}

TEST(Figures, AreWordedAsPeopleSayThem) {
  EXPECT_EQ(format_change(0.003), "333 times faster");
  EXPECT_EQ(format_change(1.12), "12% slower");
  KernelSweep level{"fixed_tile"};
  for (size_t size = 1; size <= 41; ++size) level.candidates.push_back({{size}, {.ms = steady(1)}});
  level.rank();
  const std::string text = sweep_markdown(SweepOutcome{.measured = {.sweeps = {level}}});
  EXPECT_TRUE(has(text, "level with 40 others."));
}

using RunFigures = JobTest;

TEST_F(RunFigures, ATerminalGetsNoMarkdownEscapes) {
  const std::string command = built("embers") +
                              " sweep --kernel faults.cl --entry maybe_masked --global 2 --seconds "
                              "0 --arg buffer:float:2 --arg null";
  const std::string shown = shell(fmt::format("script -qec \"{}\" /dev/null", command)).out;
  EXPECT_TRUE(has(shown, "for maybe_masked is"));
  EXPECT_FALSE(has(shown, "\\_"));
}

TEST_F(RunFigures, ALabDrawsNoConclusionFromNothing) {
  EXPECT_TRUE(
      has(report("lab upload --size 1x1 --seconds 0.1")["finding"], "too small for a finding"));
}

TEST_F(RunFigures, AWinnerUnderALoweredLimitIsNotUsedWithoutIt) {
  const std::string scene = " --particles 300 --size 64x48";
  const char* lowered = "POCL_MAX_WORK_GROUP_SIZE=1";
  const Json usual = headless("--frames 0" + scene)["resolved"]["local_size"];
  if (report("sweep --headless --seconds 0" + scene, lowered)["best"] != 1)
    GTEST_SKIP() << "only PoCL's limit can be lowered";
  EXPECT_EQ(headless("--frames 0" + scene)["resolved"]["local_size"], usual);
}

TEST_F(RunFigures, APipedSweepShowsProgressAndKeepsItsCandidatesWhenStopped) {
  write_file(
      file("k.cl"),
      "__kernel void k(__global int* v) { v[get_global_id(1) * 4 + get_global_id(0)] = 1; }");
  const Outcome outcome =
      shell(fmt::format("{} sweep --kernel k.cl --global 4x4 --arg buffer:int:16 --exhaustive "
                        "--seconds 600 --json r.json 2>log & "
                        "timeout 100 sh -c 'until [ $(grep -c \"Sweeping.*%\" log) -ge 2 ]; do "
                        "sleep 0.1; done'; kill -TERM $!; wait $!",
                        built("embers")));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(std::regex_search(read_text(file("log")), std::regex("Sweeping.*[0-9]%")));
  const Json result = Json::parse(read_text(file("r.json")));
  EXPECT_TRUE(has_warning(result, "interrupted"));
  EXPECT_EQ(result["candidates"].size(), 10);
  EXPECT_NE(sizes(result, "ok"), "");
}

}  // namespace
}  // namespace embers::test
