// Planted causes, on the real device. Each is large enough that no noise can hide it.
#include <algorithm>
#include <map>
#include <utility>

#include "base/files/output_file.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class Diagnosis : public ProgramTest {
 protected:
  void SetUp() override {
    if (report("lab")["device"]["type"] != "CPU")
      GTEST_SKIP() << "the planted causes are sized for a CPU";
  }

  Json diagnosed(const std::string& arguments) const {
    return headless("--diagnose on --frames 12 --particles 64Ki " + arguments);
  }
};

TEST_F(Diagnosis, BlamesLocalSizeOneAndLeavesTheParticlesAlone) {
  // A light kernel loses as much to starting its groups as to idle lanes.
  const std::string heavy = "--scene flow --set octaves=4 ";
  const Json result = diagnosed(heavy + "--local-size 1 --save-state with.csv");
  EXPECT_TRUE(has(result["verdict"]["text"], "measured: idle lanes. Work-items run in sets of"));
  // More items for each work-item fill the lanes nearly as well, so either may win the race.
  const Json& tried = result.at("remedies").at("tried");
  const auto frame_ms = [](const Json& timed) { return timed.at("ms").at("median").get<double>(); };
  EXPECT_GE(std::stoi(tried.at(0).at("try").at("local_size").get<std::string>()), 64);
  EXPECT_LT(frame_ms(tried.at(0)), frame_ms(result.at("remedies")));
  const auto quickest =
      std::min_element(tried.begin(), tried.end(),
                       [&](const Json& a, const Json& b) { return frame_ms(a) < frame_ms(b); });
  EXPECT_EQ(result["verdict"]["try"], quickest->at("try"));
  for (const char* ceiling : {"bandwidth_gb_s", "gflops", "launch_us"})
    EXPECT_GT(result["ceilings"][ceiling], 0);
  EXPECT_GT(result["kernels"][0]["roofline"]["flops_per_byte"], 0);
  headless(heavy + "--frames 12 --particles 64Ki --save-state without.csv");
  EXPECT_TRUE(read_text(file("with.csv")) == read_text(file("without.csv")));
}

TEST_F(Diagnosis, BlamesADebugBuild) {
  const Json verdict = diagnosed("--build debug")["verdict"];
  EXPECT_TRUE(has(verdict["text"], "slower than release, measured"));
  EXPECT_EQ(verdict["try"]["build"], "release");
  EXPECT_TRUE(has(verdict["text"], "Try the release build: a frame took"));
}

TEST_F(Diagnosis, BlamesALongLoopWithoutACountOfItsFlops) {
  write_file(file("loop.cl"), edited_kernel(busy_loop("400")));
  const Json result = diagnosed("--kernel loop.cl");
  EXPECT_EQ(result["verdict"]["kernel_bound"], "compute") << result["verdict"];
  EXPECT_TRUE(result["kernels"][0]["roofline"].is_null());
  EXPECT_FALSE(has(result["verdict"]["text"], "ceiling"));
}

TEST_F(Diagnosis, BlamesTooFewParticles) {
  const Json verdict = diagnosed("--particles 256")["verdict"];
  EXPECT_EQ(verdict["bound"], "launch") << verdict;
}

TEST_F(Diagnosis, BlamesPointsAndTheCopy) {
  const Json result = diagnosed("--particles 2Mi --renderer points --interop copy");
  EXPECT_EQ(result["verdict"]["bound"], "draw") << result["verdict"];
  EXPECT_EQ(result["verdict"]["try"]["renderer"], "splat");
  EXPECT_TRUE(has_warning(result, "copy-path"));
}

TEST_F(Diagnosis, TimesAnotherStateLayoutUnderPointsToo) {
  write_file(file("loop.cl"), edited_kernel(busy_loop("2000")));
  const Json tried =
      diagnosed("--kernel loop.cl --particles 4096 --renderer points")["remedies"]["tried"];
  const auto compact = std::find_if(tried.begin(), tried.end(), [](const Json& remedy) {
    return remedy["try"].value("state", "") == "compact";
  });
  ASSERT_NE(compact, tried.end()) << tried;
  EXPECT_GT(compact->at("ms")["median"], 0) << *compact;
}

TEST_F(Diagnosis, TheSlowestKernelHasExperimentsOfItsOwn) {
  const Json result = diagnosed("--size 1920x1080 --ui none");  // gather clears every pixel
  const Json& evidence = result["other_evidence"];
  EXPECT_EQ(result["evidence"]["kernel"], "step");
  ASSERT_EQ(evidence.at("kernel"), "gather");
  for (const char* form : {"without_arithmetic", "without_memory", "empty"})
    EXPECT_GT(evidence["ms"].at(form)["count"], 0) << form;
  EXPECT_TRUE(has(result["verdict"]["text"], "gather kernel"));
}

TEST_F(Diagnosis, CorrectsAClockThatRunsShort) {
  const Json result =
      report("--headless --size 320x180 --particles 20011 --frames 12", stand_in("short-clock"));
  EXPECT_TRUE(has_warning(result, "device-clock"));
  EXPECT_FALSE(has(result["verdict"]["text"], "cannot be trusted"));
  EXPECT_FALSE(result["kernels"][0]["roofline"].is_null());
}

TEST_F(Diagnosis, TheSweepFindsAPlantedOptimumAndAutoRemembersIt) {
  write_file(file("opt.cl"), edited_kernel(busy_loop("get_local_size(0) == 48 ? 10 : 100")));
  const std::string job = " --kernel opt.cl --particles 12Ki --size 480x270";
  const std::string few_sizes = "POCL_MAX_WORK_GROUP_SIZE=64";  // each costs a compile
  const Json sweep = report("sweep --headless --seconds 0.2" + job, few_sizes);
  EXPECT_EQ(sweep["best"], 48);
  EXPECT_EQ(sweep["candidates"][0]["local_size"], "driver");
  EXPECT_EQ(sweep["kernels"].size(), 2U);

  const auto chosen = [&](const std::string& change) {
    return report("--headless --diagnose off --frames 0" + job + change,
                  few_sizes)["resolved"]["local_size"];
  };
  EXPECT_EQ(chosen(""), 48);
  EXPECT_EQ(chosen(" --local-size 32"), 32);
  EXPECT_EQ(chosen(" --particles 100k"), 64);
  EXPECT_EQ(chosen(" --build-options=-DOTHER"), 64);
  shell("echo '// only a comment' >>opt.cl");
  EXPECT_EQ(chosen(""), 48);
  shell("cp opt.cl kept.cl; echo 'int more(void) { return 1; }' >>opt.cl");
  EXPECT_EQ(chosen(""), 64);
  shell(R"(mv kept.cl opt.cl; for f in ../cache/embers/*; do echo '{"step": 4' >$f; done)");
  EXPECT_EQ(chosen(""), 64);
}

TEST_F(Diagnosis, TheSweepRefusesASizeThatChangesTheParticles) {
  write_file(file("odd.cl"), edited_kernel("if (get_local_size(0) == 2) p.x += 1.0f;"));
  const Outcome outcome = embers("sweep --headless --seconds 0 --kernel odd.cl --particles 100",
                                 "POCL_MAX_WORK_GROUP_SIZE=8");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.out, "| 2 | | | | | failed: its output differs"));
}

TEST_F(Diagnosis, EachKernelTakesItsOwnLocalSize) {
  const Json result =
      headless("--local-size 'Emit=24, step=1,024' --screenshot s.png --save-state set.csv");
  EXPECT_EQ(result["kernels"][0]["local_size"], 1024);
  EXPECT_EQ(result["kernels"][1]["local_size"], 24);
  EXPECT_EQ(headless("--config s.png")["kernels"][1]["local_size"], 24);
  headless("--save-state auto.csv");
  EXPECT_TRUE(read_text(file("set.csv")) == read_text(file("auto.csv")));
  EXPECT_TRUE(
      has(embers("--headless --local-size emit=99999").err, "local size 99999 is more than"));
}

TEST_F(Diagnosis, TheTraceHasEachFrameWithItsPartsInside) {
  headless("--trace t.json");
  const Json trace = Json::parse(read_text(file("t.json")));
  std::map<std::string, int> counts;
  std::map<int, double> track_end;
  double frame_end = 0;
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    const double start = event["ts"];
    const double end = start + event["dur"].get<double>();
    ++counts[event["name"]];
    if (event["name"] == "frame") {
      EXPECT_GE(start, frame_end);
      frame_end = end;
      continue;
    }
    EXPECT_GE(start + 1e-4, std::exchange(track_end[event["tid"]], end)) << event;
    EXPECT_LE(end, frame_end + 1e-4) << event;
  }
  for (const char* name : {"frame", "acquire", "wait", "release", "swap", "emit", "draw"})
    EXPECT_EQ(counts[name], 8) << name;
  EXPECT_GE(counts["step"], 8);
}

}  // namespace

}  // namespace embers::test
