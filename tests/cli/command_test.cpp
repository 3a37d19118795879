// The commands, their files and their refusals.
#include <fmt/format.h>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

using Commands = ProgramTest;

TEST_F(Commands, TheReportHasItsPromisedKeysAndNothingElseIsWritten) {
  const Json result = headless("--frames 20 --local-size step=32 --set Gravity=3.5");
  for (const char* key : {"/version", "/device/name", "/device/platform", "/device/driver",
                          "/gl/renderer", "/gl/version", "/resolved/interop", "/resolved/renderer",
                          "/physics/dt", "/kernels/0/flops", "/warnings"}) {
    EXPECT_TRUE(result.contains(Json::json_pointer(key))) << key;
  }
  for (const char* timing : {"frame", "kernels", "acquire", "release", "draw", "ui", "swap"}) {
    const Json& stats = result["timings_ms"].at(timing);
    EXPECT_EQ(stats.at("count"), 15) << timing;
    for (const char* figure : {"median", "mean", "min", "p95", "p99"})
      EXPECT_LE(stats.at(figure), stats.at("max"));
  }
  EXPECT_EQ(result["format"], 1);
  EXPECT_EQ(result["frames"], 20);
  EXPECT_EQ(result["resolved"]["particles"], 20011);
  EXPECT_EQ(result["kernels"][0]["local_size"], 32);
  EXPECT_GT(result["kernels"][0]["ms"]["median"], 0);
  EXPECT_GT(result["timings_ms"]["draw"]["median"], 0);
  EXPECT_EQ(result["physics"]["gravity"], 3.5);
  EXPECT_TRUE(files().empty());
}

TEST_F(Commands, TheWallTimeIncludesTheFirstFrame) {
  const Json result = headless("--frames 1");
  EXPECT_GE(1000 * result["wall_s"].get<double>(), result["timings_ms"]["frame"]["max"]);
}

TEST_F(Commands, TheCsvHasARowAFrameWhoseHostTimesAddUp) {
  headless("--csv t.csv");
  const std::string text = read_text(file("t.csv"));
  const auto lines = split(trim(text), '\n');
  ASSERT_EQ(lines.size(), 9U);
  const auto header = split(lines[0], ',');
  for (size_t row = 1; row < lines.size(); ++row) {
    const auto cell = [&](std::string_view name) {
      return std::stod(
          std::string(split(lines[row], ',').at(std::ranges::find(header, name) - header.begin())));
    };
    double sum = 0;
    for (const char* part : {"acquire_ms", "wait_ms", "release_ms", "gl_ms", "ui_ms", "swap_ms",
                             "pacing_ms", "other_ms"}) {
      EXPECT_GE(cell(part), 0) << part;
      sum += cell(part);
    }
    EXPECT_NEAR(sum, cell("frame_ms"), 1e-3);
    EXPECT_EQ(cell("frame"), row - 1);
    EXPECT_LE(cell("step_ms"), cell("frame_ms"));
  }
}

TEST_F(Commands, EveryPathRendererAndLocalSizeGivesTheSameState) {
  headless("--interop copy --renderer points --save-state a.csv");
  const std::string expected = read_text(file("a.csv"));
  EXPECT_TRUE(expected.starts_with("x,y,z,vx,vy,vz,mass\n"));
  EXPECT_EQ(std::ranges::count(expected, '\n'), 20012);
  for (const char* variant : {"--interop mapped --renderer points --local-size 37",
                              "--interop copy --renderer splat --local-size driver",
                              "--renderer splat --items-per-work-item 8 --screenshot s.png"}) {
    headless(fmt::format("{} --save-state b.csv", variant));
    EXPECT_TRUE(read_text(file("b.csv")) == expected) << variant;
  }
  headless("--frames 0 --save-state b.csv");
  EXPECT_FALSE(read_text(file("b.csv")) == expected);
}

TEST_F(Commands, AScreenshotOrReportRestoresItsSettingsAndFlagsWin) {
  const Json first = headless(
      "--local-size 48 --set drag=0.2 --camera 10,30,9,0,2,0 --seed 5 --ui none --screenshot 'a "
      "shot é.png'");
  EXPECT_EQ(
      report("--headless --frames 8 --config 'a shot é.png' --screenshot again.png")["settings"],
      first["settings"]);
  EXPECT_EQ(mean_difference(read_png(file("a shot é.png")), read_png(file("again.png"))), 0);

  write_file(file("report.json"), first.dump());
  const Json second =
      report("--headless --frames 0 --seed 6 --config report.json --set speed=9")["settings"];
  EXPECT_EQ(second["seed"], 6);
  EXPECT_EQ(second["local_size"], 48);
  EXPECT_EQ(second["set"], Json({{"drag", 0.2}, {"speed", 9}}));
}

TEST_F(Commands, AnotherMachinesDeviceAndPathGiveAWarningAndAuto) {
  write_file(file("s.json"), R"({"device": "Radeon HD 5850", "interop": "gl-sharing"})");
  const Json result = headless("--config s.json");
  EXPECT_TRUE(has_warning(result, "saved-device"));
  EXPECT_TRUE(has_warning(result, "saved-interop"));
  EXPECT_EQ(result["settings"]["interop"], "auto");
}

TEST_F(Commands, WarnOfDebugKernelsADebuggerAndCompactRange) {
  EXPECT_TRUE(has_warning(headless("--build debug --particles 500"), "debug-kernel"));
  const Json far = headless("--state compact --set gravity=0,drag=0");
  EXPECT_TRUE(has_warning(far, "compact-range"));
  EXPECT_FALSE(has_warning(far, "debugger"));
  if (shell("gdb -batch -ex run /bin/true").status != 0)
    GTEST_SKIP() << "gdb is missing or may not attach";
  embers("--headless --frames 0 --particles 9 --json r.json",
         "gdb -batch -nx -readnever -ex run --args");
  EXPECT_TRUE(has_warning(Json::parse(read_text(file("r.json"))), "debugger"));
}

TEST_F(Commands, DevicesSaysWhyEachPathDoesOrDoesNotWork) {
  const Json result = report("devices", "env -u DISPLAY");
  const Json& paths = result["devices"].at(0)["interop_paths"];
  ASSERT_EQ(paths.size(), 4U);
  for (const Json& path : paths)
    EXPECT_EQ(path["status"] == "works", path["reason"].get<std::string>().empty()) << path;
  EXPECT_EQ(paths[3]["status"], "works");
}

TEST_F(Commands, BenchPutsThePlainWayBesideOurs) {
  const Outcome outcome = embers("bench --headless --particles 64Ki --size 320x180 --json b.json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(has(outcome.out, "| fountain | 64Ki | plain: points, full"));
  EXPECT_TRUE(has(outcome.err, "[1/1] fountain, 64Ki, the plain way"));
  const Json result = Json::parse(read_text(file("b.json")));
  for (const char* ceiling : {"bandwidth_gb_s", "gflops", "launch_us"})
    EXPECT_GT(result["ceilings"].at(ceiling), 0);
  const Json& row = result["rows"].at(0);
  const auto work = [&](const char* way) {
    return row[way]["timings_ms"]["work"]["median"].get<double>();
  };
  EXPECT_DOUBLE_EQ(row["ratio"].get<double>(), work("plain") / work("ours"));
}

TEST_F(Commands, BenchGivesEachScenesOwnFigures) {
  const std::string small = "bench --headless --particles 500 --size 64x64 --scene ";
  const Outcome galaxy = embers(small + "galaxy");
  EXPECT_TRUE(has(galaxy.out, "interactions/s (plain: "));
  EXPECT_TRUE(has(galaxy.out, "Energy drift"));
  const Json row = report(small + "collide")["rows"].at(0);
  EXPECT_GT(row["bare_step_ms"], 0);
  EXPECT_GT(row["ours"]["readings"]["contacts_per_sphere"], 1);
  EXPECT_EQ(row["plain"]["status"], "skipped");
}

TEST_F(Commands, BadInputNamesTheCauseAndExitsWith2) {
  write_file(file("typo.json"), R"({"particels": 5})");
  write_file(file("plain.png"), encode_png({{1, 1}, {0, 0, 0}}, ""));
  write_file(file("cut.png"), read_text(file("plain.png")).substr(0, 30));
  write_file(file("huge.json"), std::string(2 * mebi, ' '));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--local-sise 64", "Did you mean '--local-size'?"},
      {"devises", "Did you mean 'devices'?"},
      {"--particles", "--particles"},
      {"--particles lots", "such as"},
      {"--particles 60Gi --csv t.csv", "At most"},
      {"--local-size 0", "not a local size"},
      {"--local-size 100000", "Choose 1 to"},
      {"--local-size draw=4", "Choose from: step"},
      {"--scene flwo", "Choose from: fountain"},
      {"--set gravty=1", "Did you mean 'gravity'?"},
      {"--set lifetime=10", "from 240 to 1200"},
      {"--size 640", "WxH"},
      {"--device nonesuch", "Choose from: 0 ("},
      {"--build-options=-Dadvance=", "do not build"},
      {"--build-options=-DITEMS=4", "ITEMS follows from the settings"},
      {"--config typo.json", "Did you mean 'particles'?"},
      {"--config missing.json", "No such file"},
      {"--config plain.png", "no Embers report"},
      {"--config cut.png", "damaged"},
      {"--config huge.json", "the limit"},
      {"--config .", "directory"},
      {"--screenshot no/such/a.png", "folder that exists"},
      {"--json .", "not a folder"},
      {"--json a --csv ./a", "its own file"},
      {"--particles 17Mi --save-state s.csv", "at most 16Mi"},
      {"bench --frames 3", "not for 'bench'"}};
  expect_refused(cases, "--headless --size 64x64 ");
}

TEST_F(Commands, AMachineThatCannotDoItExitsWith1) {
  const std::vector<std::array<std::string, 3>> cases{
      {"env -u DISPLAY -u WAYLAND_DISPLAY -u XDG_RUNTIME_DIR", "", "--headless"},
      {"OCL_ICD_VENDORS=$PWD", "--headless", "pocl-opencl-icd"},
      {"OCL_ICD_VENDORS=$PWD", "devices", "no OpenCL platform"},
      {"", "--headless --interop gl-sharing", "gl-sharing does not work"},
      {"", "--headless --frames 1 --json /dev/full", "No space left"}};
  for (const auto& [prefix, arguments, cause] : cases) {
    const Outcome outcome = embers(arguments, prefix);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_TRUE(has(outcome.err, cause)) << arguments;
  }
}

TEST_F(Commands, HelpNamesEveryFlag) {
  const Outcome outcome = embers("--help");
  EXPECT_EQ(outcome.status, 0);
  for (const Field& field : settings_fields()) EXPECT_TRUE(has(outcome.out, field.flag()));
}

}  // namespace
}  // namespace embers::test
