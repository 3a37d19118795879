// The kernels under Oclgrind, which checks each memory access and looks for data races.
#include <fmt/format.h>

#include <numeric>

#include "base/text.hpp"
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
      spec.sparks = spec.output == OutputStage::bands;
      if (spec.sparks) spec.as_on_cpu = true;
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
  // An interpreter can be so slow that the scene's own kernel takes over the set-up.
  rig.simulation.write(0, std::vector<Particle>(2500, {.position = {0, 3.2F, 0}}));
  rig.step();
  EXPECT_EQ(rig.pixels()[40].count, 2500U);
}

// Returns the particles that it leaves.
std::vector<Particle> run_experiment(const Rig& rig, std::string_view macro) {
  const std::unique_ptr<Simulation> altered = rig.simulation.clone();
  altered->spec.experiment = macro;
  altered->launcher = std::make_shared<Launcher>(build_scene(altered->context, altered->spec));
  const auto& experiments = altered->scene().experiments;
  EXPECT_FALSE(altered
                   ->run_alone(std::ranges::find(experiments, macro, &Experiment::macro)->kernel,
                               rig.input, rig.outputs)
                   .empty())
      << macro;
  return rig.particles();
}

// The kernels for a GPU and those for a CPU, and each with its parts removed.
void run_briefly(RigSpec spec) {
  for (const bool on_cpu : {false, true}) {
    spec.as_on_cpu = on_cpu;
    spec.picture = {40, 23};
    Rig rig(spec);
    rig.simulation.context.device.facts.compute_units = 1;
    rig.input.ray_direction = {0, 0, 1};
    rig.input.pull = 1;
    const std::vector<Particle> before = rig.particles();
    rig.simulation.write(0, before);
    rig.step(2);
    EXPECT_NE(rig.particles(), before);
    rig.simulation.readings();
    if (on_cpu) continue;
    for (const Experiment& experiment : rig.simulation.scene().experiments) {
      // The stage's own are run with the fountain.
      if (experiment.kernel != "gather") run_experiment(rig, experiment.macro);
    }
  }
}

TEST(SmallRun, Flow) {
  run_briefly(
      {.particles = 61,
       .output = OutputStage::atomics,
       .local_size = 12,
       .settings = {.scene = "flow", .parameters = {{"lifetime", 60}}, .wells = {{1, 2, 3, 1}}}});
}

TEST(SmallRun, Galaxy) {
  for (const std::string variant : {"naive", "tiled", "fast"}) {
    run_briefly({.particles = 37,
                 .output = OutputStage::atomics,
                 .local_size = 5,
                 .items = variant == "fast" ? 2U : 1U,
                 .settings = {.scene = "galaxy", .choices = {{"variant", variant}}}});
  }
  run_briefly({.particles = 131,
               .output = OutputStage::atomics,
               .local_size = 5,
               .items = 2,
               .settings = {.scene = "galaxy", .choices = {{"variant", "tree"}}}});
  Rig tiles({.particles = 261,
             .local_size = 3,
             .items = 16,
             .settings = {.scene = "galaxy"},
             .as_on_cpu = true});
  tiles.simulation.context.device.facts.compute_units = 1;
  EXPECT_EQ(tiles.simulation.kernels(true).front().flops, 13 * 261 * 261) << "not the paired one";
  tiles.step();
}

TEST(SmallRun, Collide) {
  run_briefly({.particles = 157,
               .output = OutputStage::solids,
               .local_size = 12,
               .settings = {.scene = "collide", .parameters = {{"substeps", 2}}}});
}

TEST(SmallRun, Fluid) {
  run_briefly({.particles = 97,
               .output = OutputStage::solids,
               .local_size = 12,
               .settings = {.scene = "fluid", .parameters = {{"pour", 0.15}, {"stroke", 0.1}}}});
}

TEST(SmallRun, Shadows) {
  Rig rig({.particles = 97,
           .output = OutputStage::bands,
           .local_size = 16,
           .picture = {40, 9},
           .settings = {.point_size = 1, .shadow = 4, .aperture = 2},
           .as_on_cpu = true});
  rig.step();
  EXPECT_TRUE(std::ranges::any_of(rig.pixels(), &Pixel::count));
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

TEST(SmallRun, TheStepWithPartsRemoved) {
  Rig rig({.particles = 157,
           .output = OutputStage::atomics,
           .local_size = 12,
           .items = 3,
           .picture = {40, 23}});
  const std::vector<Particle> before = rig.particles();
  EXPECT_EQ(run_experiment(rig, "STEP_WITHOUT_MEMORY"), before);
  EXPECT_EQ(run_experiment(rig, "STEP_WITHOUT_ARITHMETIC"), before);
  const std::vector<Particle> stepped = run_experiment(rig, "STEP_WITHOUT_ATOMICS");
  rig.simulation.write(0, before);
  rig.run_alone("step");
  for (size_t i = 0; i < before.size(); ++i)
    EXPECT_NEAR(stepped[i].position[1], rig.particles()[i].position[1], 1e-5);
  EXPECT_NE(stepped, before);
}

void expect_gather_leaves_the_particles(std::string_view macro) {
  Rig rig({.particles = 157, .output = OutputStage::bands, .local_size = 16, .picture = {40, 23}});
  rig.step();
  const std::vector<Particle> before = rig.particles();
  EXPECT_EQ(run_experiment(rig, macro), before);
}

TEST(SmallRun, TheStepWithGathersMemoryRemoved) {
  expect_gather_leaves_the_particles("GATHER_WITHOUT_MEMORY");
}

// Not for Oclgrind: its work-items add to each other's pixels, which nobody then looks at.
TEST(Gather, WithoutArithmeticLeavesTheParticles) {
  expect_gather_leaves_the_particles("GATHER_WITHOUT_ARITHMETIC");
}

// Prints what the report would claim, for the test that counts what really runs.
void step_in_free_flight(const Settings& settings) {
  Rig rig(
      {.particles = 64, .output = OutputStage::atomics, .picture = {40, 23}, .settings = settings});
  // Spread out, as the noise takes from one to four corners of a cell.
  std::vector<Particle> particles(64, {{0, 3, 0}, {1, 1, 1}});
  for (size_t i = 0; i < particles.size(); ++i) {
    particles[i].position[0] = 0.3F * static_cast<float>(i) - 9;
    particles[i].position[2] = 1.1F * static_cast<float>(i % 7);
  }
  rig.simulation.write(0, particles);
  rig.run_alone("step").back().event.wait();
  const uint64_t flops = rig.simulation.kernels(true).front().flops.value_or(0);
  EXPECT_GT(flops, 0U);
  fmt::print("{} - claimed\n", flops);
}

TEST(CountedStep, Fountain) { step_in_free_flight({}); }

TEST(CountedStep, Flow) {
  for (const std::string attractor : {"none", "lorenz", "aizawa", "thomas", "halvorsen"}) {
    step_in_free_flight({.scene = "flow",
                         .parameters = {{"octaves", attractor == "none" ? 4 : 0}, {"lifetime", 60}},
                         .choices = {{"attractor", attractor}},
                         .wells = std::vector<Well>(attractor == "lorenz" ? 4 : 0, {1, 2, 3, 1})});
  }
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
TEST_F(Oclgrind, FindsNothingInTheRemovals) { EXPECT_EQ(complaints("SmallRun.TheStepWith*"), ""); }

TEST_F(Oclgrind, FindsNothingInFlow) { EXPECT_EQ(complaints("SmallRun.Flow"), ""); }
TEST_F(Oclgrind, FindsNothingInGalaxy) { EXPECT_EQ(complaints("SmallRun.Galaxy"), ""); }
TEST_F(Oclgrind, FindsNothingInCollide) { EXPECT_EQ(complaints("SmallRun.Collide"), ""); }
TEST_F(Oclgrind, FindsNothingInShadows) { EXPECT_EQ(complaints("SmallRun.Shadows"), ""); }
TEST_F(Oclgrind, FindsNothingInFluid) { EXPECT_EQ(complaints("SmallRun.Fluid"), ""); }

TEST_F(Oclgrind, CountsTheFlopsThatTheRooflineClaims) {
  const std::string out =
      shell(fmt::format("oclgrind --inst-counts {} --gtest_filter='CountedStep.*'",
                        built("embers_tests")))
          .out;
  double counted = 0;
  int steps = 0;
  for (const std::string_view line : split(out, '\n')) {
    const auto is = [&](const char* name) { return line.find(name) != std::string::npos; };
    const double count = std::atof(std::string(line).c_str());
    if (is("for kernel")) counted = 0;
    if (is("fmuladd")) counted += 2 * count;
    if (is("- fadd") || is("- fsub") || (is("- fmul")) || is("- fdiv") || is("native_"))
      counted += count;
    if (!is("claimed")) continue;
    ++steps;
    EXPECT_NEAR(counted / 64, count / 64, 0.1 * count / 64) << "flops a particle in step " << steps;
  }
  EXPECT_EQ(steps, 6) << out;
}

TEST_F(Oclgrind, FindsAPlantedRace) { EXPECT_TRUE(has(complaints("PlantedRace.*"), "data race")); }

}  // namespace
}  // namespace embers::test
