// Two versions of a kernel, and the versions that --tune makes.
#include <fmt/format.h>

#include <set>

#include "base/files/output_file.hpp"
#include "measure/search.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

class Versions : public JobTest {
 protected:
  Versions() {
    write("old.cl", "for (int n = 0; n < 400; ++n) w = fmin(w * w + 1, 9.0f);");
    write("fast.cl", "w = 9;");
    write("wrong.cl", "w = i == 77 ? 6.5f : 9;");
  }

  void write(const std::string& name, const std::string& statements) const {
    write_file(file(name),
               fmt::format("__kernel void k(__global float* v) {{ const int i = get_global_id(0); "
                           "float w = v[i];\n{}\nv[i] = w + i % 2; }}",
                           statements));
  }

  static std::string launch(const std::string& rest) {
    return "sweep --global 16Ki --arg buffer:float:16Ki:random --seconds 0.2 --kernel " + rest;
  }
  static constexpr const char* few_sizes = "POCL_MAX_WORK_GROUP_SIZE=2";
};

TEST_F(Versions, AFasterTwinIsToldFromAFasterButWrongOne) {
  const Json twin = report(launch("fast.cl --against old.cl"), few_sizes)["against"];
  EXPECT_GT(twin["speedup"], 3);
  EXPECT_EQ(twin["result"], "faster");
  EXPECT_EQ(twin["same_output"], true);

  const auto [outcome, wrong] = attempt(launch("wrong.cl --against old.cl"), few_sizes);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(wrong["against"]["same_output"], false);
  EXPECT_TRUE(has(outcome.err, "v[77] is 7.5, not 10; 1 of its 16,384 numbers differs, by 2.5"));
}

TEST_F(Versions, ARenamedCopyIsATieUnlessItsTimesDiffer) {
  shell("sed 's/void k(/void renamed(/' fast.cl > copy.cl");
  for (const auto& [ms, result] : {std::pair("1.005", "tie"), {"1.2", "slower"}}) {
    const Json race = report(launch("copy.cl --against fast.cl"),
                             fmt::format("{} TIMES='renamed:{};:1' {}", few_sizes, ms,
                                         stand_in("", {"scripted_times"})))["against"];
    EXPECT_EQ(race["result"], result);
    EXPECT_EQ(race["same_output"], true);
  }
}

TEST_F(Versions, CompareWarnsOnlyIfTheOutputsDiffered) {
  for (const std::string name : {"old", "fast", "wrong"})
    ASSERT_EQ(embers(launch(fmt::format("{0}.cl --json {0}.json", name)), few_sizes).status, 0);
  EXPECT_FALSE(has_warning(report("compare old.json fast.json"), "output-differs"));
  EXPECT_TRUE(has_warning(report("compare old.json wrong.json"), "output-differs"));
}

TEST_F(Versions, TuningFindsTheBestAndOutlivesTheRest) {
  write("tuned.cl", R"(
#if MODE == 3
#error no such mode
#endif
for (int n = 0; n < (MODE == 1 ? 8 : 400); ++n) w = fmin(w * w + 1, 9.0f);
if (MODE == 2) w = 0;
while (MODE == 4 && ((volatile __global float*)v)[i] < 2) {})");
  const auto [outcome, result] = attempt(launch(
      "tuned.cl --tune MODE=0,1,2,3,4,5 --restrict 'MODE != 5' --local-size 8 --time-limit 1"));
  EXPECT_EQ(result["best_defines"], (Json{{"MODE", 1}}));
  ASSERT_EQ(result["candidates"].size(), 5);
  for (const Json& candidate : result["candidates"]) {
    const size_t mode = candidate["defines"]["MODE"];
    EXPECT_EQ(candidate["status"] == "ok", mode < 2);
    if (mode < 2) continue;
    EXPECT_TRUE(has(candidate["reason"],
                    std::array{"output differs", "no such mode", "time limit"}.at(mode - 2)));
  }
  EXPECT_EQ(outcome.status, 1);  // for the wrong output
}

TEST_F(Versions, RangesMayDependOnTunedValues) {
  const Json result = report(
      "sweep --kernel matmul.cl --seconds 0.1 -D TK=4 -D PAD=0 -D TN=8 -D WN=2 --tune TM=4,8 "
      "--tune WM=2,8 "
      "--restrict 'WM <= TM' --global '32/WN x 32/WM' --local-size 'TN/WN x TM/WM' --arg int:32 "
      "--arg buffer:float:1024:random --arg buffer:float:1024:random --arg buffer:float:1024");
  std::multiset<std::string> shapes;
  for (const Json& candidate : result["candidates"]) {
    EXPECT_EQ(candidate["status"], "ok");
    shapes.insert(candidate["local_size"].get<std::string>());
  }
  EXPECT_EQ(shapes, (std::multiset<std::string>{"4x1", "4x2", "4x4"}));
}

TEST(Search, FindsTheFloorOfABowlInAFifthOfItsPoints) {
  std::vector<std::vector<size_t>> points;
  for (size_t i = 0; i < 1296; ++i) points.push_back({i % 6, i / 6 % 6, i / 36 % 6, i / 216});
  const auto time_of = [](const std::vector<size_t>& p) -> std::optional<double> {
    if (p[0] + p[1] > 8) return std::nullopt;  // does not build
    const auto apart = [&](size_t d, double best) {
      return std::abs(static_cast<double>(p[d]) - best);
    };
    return (1 + 0.3 * apart(0, 4)) * (1 + 0.2 * apart(1, static_cast<double>(p[2]))) *
           (1 + 0.1 * apart(2, 1)) * (1 + 0.05 * apart(3, 5));
  };
  Search search(points);
  std::set<size_t> tried;
  double best = HUGE_VAL;
  for (auto batch = search.next(4); !batch.empty(); batch = search.next(4)) {
    for (const size_t point : batch) {
      EXPECT_TRUE(tried.insert(point).second);
      search.record(point, time_of(points[point]));
      best = std::min(best, time_of(points[point]).value_or(HUGE_VAL));
    }
  }
  EXPECT_EQ(best, 1);
  EXPECT_LT(tried.size(), points.size() / 5);
}

}  // namespace
}  // namespace embers::test
