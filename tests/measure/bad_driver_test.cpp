// The known bad drivers, acted out by tests/stand_in/bad_driver.cpp.
#include <fmt/format.h>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "demo/scenes/scene.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class BadDriver : public ProgramTest {
 protected:
  static constexpr const char* small =
      "--headless --size 160x90 --particles 1009 --frames 8 --diagnose off ";

  void expect_failure(const std::string& arguments, const std::string& prefix,
                      const std::string& cause) const {
    const Outcome outcome = embers(arguments, prefix);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_TRUE(has(outcome.err, cause)) << arguments;
  }

  // Returns the report of the run under `prefix`.
  Json expect_usual_state(const std::string& arguments, const std::string& prefix) const {
    report(small + arguments + " --save-state usual.csv");
    Json result = report(small + arguments + " --save-state found.csv", prefix);
    EXPECT_TRUE(read_text(file("found.csv")) == read_text(file("usual.csv"))) << arguments;
    return result;
  }
};

TEST_F(BadDriver, NoPlatformNamesAPackage) {
  for (const char* command : {"--headless", "devices", "sweep", "bench", "lab upload"})
    expect_failure(command, stand_in("no-platform"), "pocl-opencl-icd");
}

TEST_F(BadDriver, ABrokenPlatformListedFirstIsPassedOver) {
  expect_usual_state("", stand_in("broken-platform"));
  EXPECT_TRUE(
      has(embers("devices", stand_in("broken-platform")).err, "passing over an OpenCL platform"));
}

TEST_F(BadDriver, APlatformThatCrashesOrHangsIsNamedAsTheCause) {
  expect_failure("--headless", stand_in("crashing-platform"), "an OpenCL driver crashed");
  expect_failure("--headless", "timeout --preserve-status 7 env " + stand_in("hanging-platform"),
                 "an OpenCL driver hangs");
}

TEST_F(BadDriver, AutoPassesOverADeviceThatCannotStartButANamedOneIsAnError) {
  const std::string two_devices = "POCL_DEVICES='basic pthread' " + stand_in("broken-device");
  if (report(small)["device"]["compute_units"] == 1)
    GTEST_SKIP() << "with one core, auto takes the other device anyway";
  EXPECT_TRUE(has_warning(expect_usual_state("", two_devices), "device-failed"));
  expect_failure("--headless --device 1", two_devices, "CL_DEVICE_NOT_AVAILABLE");
  expect_failure("--headless", stand_in("broken-device"), "'embers devices'");
}

TEST_F(BadDriver, EverySceneRunsAtAWorkGroupLimitOfOne) {
  for (const std::string& limit :
       {stand_in("lone-items"), std::string("POCL_MAX_WORK_GROUP_SIZE=1")}) {
    for (const Scene* scene : built_in_scenes()) {
      EXPECT_EQ(expect_usual_state(fmt::format("--scene {}", scene->name),
                                   limit)["resolved"]["local_size"],
                1);
    }
    EXPECT_EQ(report("sweep --headless --particles 1009 --size 160x90 --seconds 0", limit)["best"],
              1);
    EXPECT_EQ(embers(std::string(small) + "--local-size 2", limit).status, 2);
    const int by_driver = embers(std::string(small) + "--local-size driver", limit).status;
    EXPECT_TRUE(by_driver == 0 || by_driver == 2) << by_driver;
  }
}

TEST_F(BadDriver, AWrongClockGivesWayToTheHosts) {
  write_file(file("slow.cl"), edited_kernel(busy_loop("2000")));
  for (const char* clock : {"short-clock", "zero-clock"}) {
    const Json result =
        report(std::string(small) + "--kernel slow.cl --frames 20 --diagnose on", stand_in(clock));
    EXPECT_TRUE(has_warning(result, "device-clock")) << clock;
    EXPECT_EQ(result["verdict"]["kernel_bound"], "compute") << clock;
    const Json& timings = result["timings_ms"];
    EXPECT_GT(timings["kernels"]["median"], timings["wait"]["median"].get<double>() / 4) << clock;
    EXPECT_LE(timings["kernels"]["median"], timings["wait"]["median"]) << clock;
  }
  for (const char* command :
       {"sweep --headless --particles 1009 --size 160x90", "lab launch --size 5003"}) {
    const Json result = report(std::string(command) + " --seconds 0",
                               "POCL_MAX_WORK_GROUP_SIZE=16 " + stand_in("zero-clock"));
    EXPECT_TRUE(has_warning(result, "device-clock")) << command;
    EXPECT_GT(result.value("candidates", result.value("variants", Json())).at(0)["ms"]["median"], 0)
        << command;
  }
  EXPECT_FALSE(has_warning(report(small), "device-clock"));
}

TEST_F(BadDriver, LabsAdaptToSmallGroups) {
  for (const char* lab : {"corners --size 300x200", "image-read --size 40000"}) {
    const Json result = report(fmt::format("lab {} --seconds 0", lab), stand_in("small-groups"));
    for (const Json& variant : result["variants"]) EXPECT_EQ(variant["status"], "ok") << variant;
  }
}

TEST_F(BadDriver, TheCheckPassesOnlyKernelsThatDoTheirWork) {
  const Json good = report("devices --headless --check");
  EXPECT_EQ(good["devices"][0]["checks"].size(), 9U);
  const Outcome bad = embers("devices --headless --check", stand_in("wrong-arguments"));
  EXPECT_EQ(bad.status, 1);
  for (const char* scene :
       {"fountain, splat", "flow", "galaxy, fast", "galaxy, tree", "collide", "fluid"})
    EXPECT_TRUE(has(bad.out, fmt::format("{:<19}failed", scene)));
}

TEST_F(BadDriver, AnAllocationThatFailsAtFirstUseAsksForFewerParticles) {
  expect_failure(std::string(small) + "--particles 1Mi --csv t.csv", stand_in("lazy-allocation"),
                 "Try fewer particles");
  EXPECT_TRUE(files().empty());
}

TEST_F(BadDriver, ALostDeviceLeavesTheTimingsUpToThere) {
  expect_failure(std::string(small) +
                     "--frames 500 --csv t.csv --trace t.json --json r.json --screenshot s.png",
                 stand_in("lost-device"), "reset or lost");
  EXPECT_EQ(files(), (std::vector<std::string>{"r.json", "t.csv", "t.json"}));
  const Json result = Json::parse(read_text(file("r.json")));
  EXPECT_TRUE(has_warning(result, "run-failed"));
  EXPECT_GT(result["frames"], 5);
  EXPECT_EQ(std::ranges::count(read_text(file("t.csv")), '\n'), result["frames"].get<int>() + 1);
  EXPECT_TRUE(Json::accept(read_text(file("t.json"))));
  expect_failure("sweep --headless --particles 1009 --size 160x90", stand_in("lost-device"),
                 "reset or lost");
}

// The whole step takes seconds here. A slower machine only makes more pieces.
TEST_F(BadDriver, AGpuGetsALongStepInPieces) {
  write_file(file("slow.cl"), edited_kernel(busy_loop("mouse.pull != 0.0f ? 100000 : 0")));
  const std::string job =
      "--kernel slow.cl --set hold_force=1 --particles 12000 --frames 2 --local-size 16 "
      "--items-per-work-item 2";
  const Outcome outcome = embers(small + job + " --save-state split.csv", stand_in("display-gpu"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  size_t work_items = 0;
  for (const std::string_view line : split(outcome.err, '\n')) {
    if (!line.starts_with("launch step_particles ")) continue;
    const size_t piece = std::stoul(std::string(line.substr(line.rfind(' '))));
    EXPECT_LT(piece, 3000U);
    work_items += piece;
  }
  EXPECT_EQ(work_items, 2 * 6000U);
  report(small + job + " --save-state whole.csv");
  EXPECT_TRUE(read_text(file("split.csv")) == read_text(file("whole.csv")));
}

TEST_F(BadDriver, AGpusFirstPiecesChangeNoScene) {
  for (const char* scene : {"fountain --renderer splat --items-per-work-item 8", "flow", "collide"})
    expect_usual_state(fmt::format("--local-size 16 --scene {}", scene), stand_in("display-gpu"));
}

}  // namespace
}  // namespace embers::test
