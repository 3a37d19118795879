// A scene that is defined wholly in tests/support gets all that the built-in ones do.
#include <fmt/format.h>

#include "base/text.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class NewScene : public ProgramTest {
 protected:
  // A low limit leaves few local sizes to compile.
  Json swing(const std::string& arguments) const {
    const Outcome outcome = shell(fmt::format(
        "POCL_MAX_WORK_GROUP_SIZE=32 {} as-embers {} --scene swing --headless "
        "--size 160x90 {} --json -",
        built("embers_tests"), arguments, arguments.starts_with("sweep") ? "" : "--ui none"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
  }
};

TEST_F(NewScene, GetsTimingsLocalSizesAndFiles) {
  const Json run = swing(
      "--frames 8 --diagnose off --local-size kick=8,glide=24 --csv t.csv --trace t.json "
      "--screenshot s.png");
  for (const auto& [row, name, size] : {std::tuple{0, "kick", 8}, {1, "glide", 24}}) {
    EXPECT_EQ(run["kernels"][row]["name"], name);
    EXPECT_EQ(run["kernels"][row]["local_size"], size);
    EXPECT_GT(run["kernels"][row]["ms"]["median"], 0);
    EXPECT_TRUE(has(read_text(file("t.json")), fmt::format(R"("name":"{}")", name)));
  }
  const std::string csv = read_text(file("t.csv"));
  EXPECT_TRUE(has(csv,
                  ",draw_ms,step_ms,emit_ms,clear_ms,bounds_ms,gather_ms,drift_ms,gravity_ms,bin_"
                  "ms,scan_ms,reorder_ms,collide_ms,integrate_ms,plot_ms,sparks_ms,steps,"
                  "glow_ms,compose_ms,shade_ms,forces_ms,density_ms,pour_ms,trace_ms,splat_ms,"
                  "smooth_ms,sound_ms,caustics_ms,enlarge_ms,keys_ms,tally_ms,scatter_ms,blocks_ms,"
                  "cells_ms,haze_ms,sunlight_ms,veil_ms,list_ms,kick_ms,glide_ms,counted\n"));
  EXPECT_GT(std::stod(csv.substr(csv.rfind(',') + 1)), 0);
  EXPECT_EQ(run["coverage"]["particles_on_screen"], run["resolved"]["particles"]);
  EXPECT_EQ(swing("--frames 0 --diagnose off --config s.png")["kernels"][1]["local_size"], 24);
}

TEST_F(NewScene, GetsASweepWhoseWinnersAutoUses) {
  const Json sweep = swing("sweep --seconds 0.05 --set rounds=300");
  EXPECT_EQ(sweep["kernel"], "kick");
  EXPECT_TRUE(has(sweep["kernels"].dump(), R"("name":"glide")"));
  EXPECT_EQ(sweep["verdict"]["bound"], "compute") << sweep["verdict"];
  EXPECT_EQ(swing("--frames 0 --diagnose off")["resolved"]["local_size"], sweep["best"]);
}

TEST_F(NewScene, GetsAVerdictAndOnlyTheAdviceThatWonItsRace) {
  const Json run = swing("--frames 12 --set rounds=2000,variant=naive");
  EXPECT_EQ(run["verdict"]["kernel_bound"], "compute") << run["verdict"];
  EXPECT_EQ(run["verdict"]["try"], Json({{"set", "rounds=0"}}));
  EXPECT_TRUE(has(run["verdict"]["text"], "Try no rounds: a frame took"));
  EXPECT_TRUE(has(run["remedies"]["tried"].dump(), "many more rounds"));
  EXPECT_FALSE(has(run["verdict"].dump() + run["remedies"].dump(), "variant"));
}

}  // namespace
}  // namespace embers::test
