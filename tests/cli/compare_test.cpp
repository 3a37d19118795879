// `embers compare`.
#include <fmt/format.h>

#include <utility>

#include "base/files/output_file.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class Compare : public ProgramTest {
 protected:
  // A GPU's report, with a step of `step_ms` in a frame that has 1 ms of other work.
  void write(const std::string& name, double step_ms, const char* type = "GPU",
             int count = 100) const {
    const auto stats = [&](double ms) {
      return Json{{"count", count}, {"median", ms}, {"min", 0.98 * ms}, {"p95", 1.04 * ms}};
    };
    const Json report = {{"format", 1},
                         {"device", {{"name", "X"}, {"type", type}}},
                         {"timings_ms", {{"frame", stats(1 + step_ms)}, {"swap", stats(step_ms)}}},
                         {"kernels", {{{"name", "step"}, {"ms", stats(step_ms)}}}}};
    write_file(file(name), report.dump());
  }

  std::string results(double before_ms, double after_ms, const char* type = "GPU",
                      int count = 100) const {
    write("a.json", before_ms, type, count);
    write("b.json", after_ms, type, count);
    const Json timings = report("compare a.json b.json")["timings"];
    return fmt::format("{} {}", timings[0]["result"].get<std::string>(),
                       timings[2]["result"].get<std::string>());
  }
};

TEST_F(Compare, JudgesEachTimingByItsMachinesMargin) {
  EXPECT_EQ(results(0.1, 0.102), "same same");
  EXPECT_EQ(results(0.1, 0.12), "same slower");
  EXPECT_EQ(results(12, 10), "faster faster");
  EXPECT_EQ(results(0.5, 0.65), "unclear slower");
  EXPECT_EQ(results(10, 14, "CPU"), "unclear unclear");
  EXPECT_EQ(results(10, 21, "CPU"), "slower slower");
  EXPECT_EQ(results(10, 21, "CPU", 20), "unclear unclear");
  EXPECT_EQ(results(10, 99, "GPU", 2), "unclear unclear");
  EXPECT_EQ(embers("compare a.json b.json --fail-if-slower 5").status, 2);
}

TEST_F(Compare, FailsOnlyPastThePercentage) {
  write("a.json", 0.1);
  write("b.json", 0.12);
  EXPECT_EQ(embers("compare a.json b.json").status, 0);
  EXPECT_EQ(embers("compare a.json b.json --fail-if-slower 25").status, 0);
  EXPECT_EQ(embers("compare b.json a.json --fail-if-slower 0").status, 0);
  const Outcome failed = embers("compare --fail-if-slower 10% a.json b.json");
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(has(failed.err, "step by 20%"));
  EXPECT_TRUE(has(failed.out, "| step | 100 µs | 120 µs | +20.0% | slower |"));
}

TEST_F(Compare, ReadsScreenshotsAndOldReportsAndWarnsOfDifferences) {
  headless("--frames 12 --local-size 64 --screenshot a.png");
  write_file(file("b.json"), "\xEF\xBB\xBF" + headless("--frames 12 --local-size 32").dump());
  const Json changed = report("compare a.png b.json");
  ASSERT_EQ(changed["warnings"].size(), 1U) << changed["warnings"];
  EXPECT_TRUE(has(changed["warnings"][0]["text"], "local_size 64 to 32"));

  const Json same = report("compare a.png a.png");
  EXPECT_TRUE(same["warnings"].empty());
  for (const Json& timing : same["timings"]) EXPECT_EQ(timing["result"], "same");
  write("gpu.json", 1);
  EXPECT_TRUE(has_warning(report("compare a.png gpu.json"), "device-differs"));
  EXPECT_FALSE(report("compare " FIXTURES "/format1-report.json " FIXTURES
                      "/format1-screenshot.png")["timings"]
                   .empty());
}

TEST_F(Compare, RefusesWhatIsNoReport) {
  write("a.json", 1);
  write_file(file("settings.json"), "{\"particles\": 5}");
  write_file(file("bare.json"), "{\"format\": 1}");
  write_file(file("damaged.json"),
             R"({"format": 1, "kernels": [{"name": "step", "ms": {"count": "many"}}]})");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a.json", "takes two"},
      {"a.json absent.json", "No such file"},
      {"a.json settings.json", "it is not one"},
      {"a.json bare.json", "no timing in common"},
      {"a.json damaged.json", "damaged"},
      {"a.json a.json --json a.json", "is an input"},
      {"a.json a.json --fail-if-slower lots", "not a number"},
      {"a.json a.json --frames 3", "not for 'compare'"}};
  expect_refused(cases, "compare ");
}

}  // namespace

}  // namespace embers::test
