// The kernels under Oclgrind, which checks each memory access and looks for data races.
#include <fmt/core.h>

#include <numeric>

#include "support/program.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

// Small enough for an interpreter. These run on the real device too.
TEST(SmallRun, EveryKernelOfEveryStage) {
  const std::vector<RigSpec> stages{
      {.items = 3},
      {.output = OutputStage::atomics, .wide_atomics = false},
      {.output = OutputStage::atomics, .local_size = 12, .items = 8, .tile_side = 9},
      {.output = OutputStage::bands, .local_size = 16}};
  for (const StateLayout layout : {StateLayout::full, StateLayout::compact}) {
    for (RigSpec spec : stages) {
      spec.layout = layout;
      spec.particles = 157;
      spec.chunk_limit = 110;
      spec.picture = {40, 23};
      Rig rig(spec);
      rig.look_from({0, 20, 30, {0, 3, 0}});
      rig.step(3);
      rig.simulation.write(0, rig.particles());
      rig.input.moving = false;
      rig.step();
      if (spec.output == OutputStage::points) continue;
      const auto pixels = rig.pixels();
      EXPECT_EQ(std::accumulate(pixels.begin(), pixels.end(), 0U,
                                [](uint32_t sum, Pixel pixel) { return sum + pixel.count; }),
                157U);
    }
  }
}

TEST(SmallRun, ATileCellThatSpills) {
  Rig rig({.particles = 2500,
           .output = OutputStage::atomics,
           .local_size = 32,
           .items = 80,
           .tile_side = 9,
           .picture = {9, 9},
           .scene_source = scene_of("p.y = 3.2f")});
  rig.step();
  EXPECT_EQ(rig.pixels()[40].count, 2500U);
}

TEST(PlantedRace, LastWriterWins) {
  const Rig rig({.particles = 1});
  const ClContext& context = rig.simulation.context;
  cl::Kernel kernel(
      build_program(context, "__kernel void race(__global float* out) { *out = get_global_id(0); }")
          .handle,
      "race");
  set_arguments(kernel, rig.outputs[0]);
  context.launch(kernel, 8, 4);
  EXPECT_GE(rig.vertices()[0][0], 0);
}

class Oclgrind : public ProgramTest {
 protected:
  void SetUp() override {
    if (shell("command -v oclgrind").status != 0) GTEST_SKIP() << "oclgrind is not installed";
  }

  std::string complaints(const std::string& tests) const {
    const Outcome outcome =
        shell(fmt::format("oclgrind --data-races --check-api --log log {} --gtest_filter='{}'",
                          built("embers_tests"), tests));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE(has(outcome.out, "[       OK ]"));
    return read_text(file("log"));
  }
};

TEST_F(Oclgrind, FindsNothingInEveryStage) { EXPECT_EQ(complaints("SmallRun.Every*"), ""); }
TEST_F(Oclgrind, FindsNothingWhenACellSpills) { EXPECT_EQ(complaints("SmallRun.ATile*"), ""); }
TEST_F(Oclgrind, FindsAPlantedRace) { EXPECT_TRUE(has(complaints("PlantedRace.*"), "data race")); }

}  // namespace
}  // namespace embers::test
