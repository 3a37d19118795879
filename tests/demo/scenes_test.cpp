// Every scene, through the command line.
#include <fmt/format.h>

#include <set>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "demo/scenes/scene.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class EachScene : public ProgramTest {
 protected:
  static std::map<std::string, Json> kernels_of(const Json& report) {
    std::map<std::string, Json> kernels;
    for (const Json& kernel : report.at("kernels")) kernels[kernel.at("name")] = kernel;
    return kernels;
  }
};

TEST_F(EachScene, BothRenderersGiveOnePicture) {
  for (const char* scene : {"flow --set lifetime=100", "galaxy --particles 3001"}) {
    for (const char* renderer : {"points", "splat"})
      headless(
          fmt::format("--scene {0} --ui none --denoise off --renderer {1} --screenshot {1}.png",
                      scene, renderer));
    const Picture splat = read_png(file("splat.png"));
    EXPECT_LT(mean_difference(splat, read_png(file("points.png"))), 0.5) << scene;
    EXPECT_GT(mean_brightness(splat, {140, 80, 340, 190}),
              2 * mean_brightness(splat, {0, 0, 40, 40}));
  }
}

TEST_F(EachScene, CollideHasARowAndALocalSizeForEachKernel) {
  const Json run = headless(
      "--scene collide --particles 1000 --ui none --screenshot c.png --csv c.csv "
      "--local-size bin=16,scan=8,reorder=32,collide=48,list=24");
  auto kernels = kernels_of(run);
  for (const auto& [name, size] : std::map<std::string, int>{
           {"bin", 16}, {"scan", 8}, {"reorder", 32}, {"collide", 48}, {"list", 24}}) {
    EXPECT_EQ(kernels[name]["local_size"], size) << name;
    EXPECT_GT(kernels[name]["ms"]["median"], 0) << name;
    EXPECT_TRUE(has(read_text(file("c.csv")), "," + name + "_ms"));
  }
  EXPECT_EQ(run["coverage"]["particles_on_screen"], 1000);
  EXPECT_DOUBLE_EQ(run["physics"]["dt"], 1.0 / 480);
  const Picture picture = read_png(file("c.png"));
  EXPECT_GT(mean_brightness(picture, {190, 90, 230, 180}), 40);
  EXPECT_LT(mean_brightness(picture, {0, 0, 40, 40}), 15);
}

TEST_F(EachScene, CollideOpensSettingsThatNameItsFormerKernel) {
  write_file(
      file("old.json"),
      R"({"scene": "collide", "particles": 300, "local_size": "step=32,bin=8,integrate=16"})");
  auto kernels = kernels_of(headless("--config old.json"));
  EXPECT_EQ(kernels["collide"]["local_size"], 32);
  EXPECT_EQ(kernels["bin"]["local_size"], 8);
}

TEST_F(EachScene, GalaxyReportsItsRateAndSavesItsMasses) {
  const Json run = headless(
      "--scene galaxy --particles 500 --set 'Model = Plummer' --save-state s.csv --screenshot "
      "g.png");
  EXPECT_EQ(run["physics"]["model"], "plummer");
  EXPECT_EQ(run["physics"]["softening"], 0.05);
  EXPECT_NEAR(run["rates"]["interactions_per_s"].get<double>() *
                  kernels_of(run)["gravity"]["ms"]["median"].get<double>() / 1000,
              500 * 500, 1);
  EXPECT_EQ(run["readings"]["energy_drift_steps"], 8);
  const std::string state = read_text(file("s.csv"));
  double mass = 0;
  for (const std::string_view row : split(trim(state), '\n'))
    mass += std::atof(std::string(split(row, ',').at(6)).c_str());
  EXPECT_NEAR(mass, 1, 1e-5);
  EXPECT_EQ(report("--config g.png --headless --frames 0 --diagnose off")["settings"],
            run["settings"]);
}

TEST_F(EachScene, HasASweepAndAVerdict) {
  for (const auto& [scene, main] :
       {std::pair{"galaxy --particles 1500", "gravity"},
        {"collide --particles 3000 --set substeps=2", "collide"},

        {"flow --particles 20011 --set lifetime=60,octaves=8", "step"}}) {
    // A low limit leaves few sizes to compile.
    const Json sweep =
        report(fmt::format("sweep --headless --size 160x90 --seconds 0.1 --scene {}", scene),
               "POCL_MAX_WORK_GROUP_SIZE=16");
    EXPECT_EQ(sweep["kernel"], main);
    EXPECT_GT(sweep["best"], 0);
    EXPECT_GE(sweep["kernels"].size(), 2U);
    EXPECT_EQ(sweep["evidence"]["kernel"], main);
    EXPECT_LT(sweep["evidence"]["ms"]["empty"]["median"],
              sweep["evidence"]["ms"]["whole"]["median"]);
    EXPECT_TRUE(has(sweep["verdict"]["text"], fmt::format("{} kernel", main)));
  }
}

TEST_F(EachScene, SweepsEveryKernelOfTheWater) {
  const Json sweep = report(
      "sweep --headless --size 96x54 --seconds 0.1 --scene fluid --preset pour --particles 1000",
      "POCL_MAX_WORK_GROUP_SIZE=16");
  const Json& kernels = sweep["kernels"];
  EXPECT_EQ(kernels.size(), 10U) << "those after the slowest";
  for (const Json& kernel : kernels) EXPECT_FALSE(kernel["best"].is_null()) << kernel;
  EXPECT_EQ(sweep["evidence"]["kernel"], "forces");
}

TEST_F(EachScene, RunsItsPrintedKernelAndItsDebugBuild) {
  for (const std::string scene :
       {"flow --set lifetime=60", "galaxy", "galaxy --set variant=tree", "collide", "fluid"}) {
    const std::string small = "--particles 300 --scene " + scene;
    write_file(file("mine.cl"), embers("--print-kernel " + small).out);
    headless(small + " --save-state own.csv");
    headless(small + " --kernel mine.cl --save-state mine.csv");
    EXPECT_TRUE(read_text(file("own.csv")) == read_text(file("mine.csv"))) << scene;
    const Json debug = headless(small + " --build debug");
    EXPECT_FALSE(has_warning(debug, "kernel-index") || has_warning(debug, "kernel-not-finite"));
    EXPECT_GT(debug["coverage"]["lit_pixels"], 0);
  }
}

// As the first release printed them. Never regenerate these.
TEST_F(EachScene, RunsTheKernelThatFormat1Printed) {
  for (const std::string scene : {"fountain", "flow"}) {
    const Json run = headless(fmt::format(
        "--particles 300 --scene {0} --kernel '{1}/format1-kernels/{0}.txt'", scene, FIXTURES));
    EXPECT_GT(run["coverage"]["particles_on_screen"], 200) << scene;
  }
}

TEST_F(EachScene, RefusesAFileThatLacksAFunctionOfTodays) {
  for (const auto& [scene, function] : {std::pair("galaxy", "gravity_by_tiles"),
                                        {"collide", "list_neighbours"},
                                        {"fluid", "add_listed_pairs"}}) {
    shell(fmt::format("{} --scene {} --print-kernel | sed s/{}/gone/ >old.cl", built("embers"),
                      scene, function));
    const Outcome outcome = embers(fmt::format("--headless --scene {} --kernel old.cl", scene));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(has(outcome.err, function) && has(outcome.err, "--print-kernel")) << outcome.err;
  }
}

TEST_F(EachScene, AGalaxyFileWithoutTheTreeRunsEveryOtherVariant) {
  const std::string printed = embers("--print-kernel --scene galaxy").out;
  write_file(file("old.cl"), printed.substr(0, printed.find("// The variant `tree`")));
  headless("--scene galaxy --particles 300 --kernel old.cl");
  expect_refused({{"--set variant=tree", "cannot run the variant tree"}},
                 "--headless --scene galaxy --kernel old.cl ");
}

TEST_F(EachScene, ReadsTheOverlapOfAUsersCollideFile) {
  shell(built("embers") + " --scene collide --print-kernel >mine.cl");
  const std::string run = "--scene collide --particles 300 --frames 40";
  const Json own = headless(run)["readings"]["overlap"];
  EXPECT_GT(own, 0);
  EXPECT_EQ(headless(run + " --kernel mine.cl")["readings"]["overlap"], own);
}

TEST_F(EachScene, ExplainsTheKernelThatIsNamed) {
  const std::string fluid =
      "explain --headless --scene fluid --particles 500 --size 64x36 --entry ";
  EXPECT_TRUE(has(embers(fluid + "smooth").out, "smooth"));
  expect_refused({{"sweep --scene fluid --entry smooth", "only explain takes"}}, "");
  expect_refused({{fluid + "smoth", "Did you mean 'smooth'?"}}, "");
}

TEST_F(EachScene, RefusesWhatItCannotDo) {
  write_file(file("fountain.cl"), embers("--print-kernel").out);
  expect_refused({{"--scene galaxi", "Did you mean 'galaxy'?"},
                  {"--scene galaxy --set variant=fats", "Did you mean 'fast'?"},
                  {"--scene galaxy --set variant=2", "Choose from: naive, tiled, fast, tree."},
                  {"--scene galaxy --set gravity=strong", "Give a number from 0.1 to 4."},
                  {"--scene galaxy --particles 16Mi", "It takes at most"},
                  {"--scene galaxy --particles 1Mi", "with --set variant=tree."},
                  {"--scene galaxy --state compact", "no compact state"},
                  {"--scene galaxy --local-size bin=8", "galaxy has no kernel 'bin'"},
                  {"--scene galaxy --kernel fountain.cl", "--print-kernel --scene galaxy"},
                  {"--scene collide --renderer points", "Choose the renderer splat or auto."},
                  {"--scene collide --particles 1001 --set radius=0.1", "only 1,000 spheres"},
                  {"--scene fluid --set column_width=6", "more than tank_length"},
                  {"--scene fluid --set column_width=0.001", "within a factor of 200"},
                  {"--scene fluid --particles 256Ki --set "
                   "tank_length=0.05,column_width=0.02,column_height=0.02",
                   "steps a frame"},
                  {"--scene fluid --set view=sped", "Did you mean 'speed'?"},
                  {"--scene flow --wells 1,2,3", "X,Y,Z,MASS"},
                  {"--wells 1,2,3,1", "fountain has no wells"}},
                 "--headless --frames 1 ");
}

TEST_F(EachScene, KeepsToTheLimitsOfParametersAndKernels) {
  for (const Scene* scene : built_in_scenes())
    EXPECT_LE(scene->parameters.size(), 15U) << scene->name;
  for (const Scene* scene : built_in_scenes())
    EXPECT_LE(scene->kernels.size(), max_kernels) << scene->name;
}

TEST_F(EachScene, AMainKernelIsNamedOnlyInItsOwnScene) {
  write_file(file("s.json"), R"({"local_size": "gravity=8", "scene": "galaxy"})");
  EXPECT_EQ(headless("--particles 99 --config s.json")["resolved"]["local_size"], 8);
  expect_refused({{"--scene galaxy --local-size collide=8", "galaxy has no kernel 'collide'"},
                  {"--local-size gravity=8", "fountain has no kernel 'gravity'"},
                  {"--vsync", "--vsync needs a value"},
                  {"--config " DOCS "/flow.jpg", "it is a JPEG"}},
                 "--headless ");
}

}  // namespace
}  // namespace embers::test
