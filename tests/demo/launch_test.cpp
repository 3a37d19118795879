// How the work is split must not show in the result.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "demo/scenes/reference.hpp"
#include "support/program.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

std::vector<Particle> after_steps(RigSpec spec, StateLayout layout) {
  spec.particles = 3001;
  spec.layout = layout;
  Rig rig(spec);
  rig.input.ray_direction = {0, 0, 1};
  rig.input.pull = 1;
  rig.step(12);
  return rig.particles();
}

class AnyLayout : public testing::TestWithParam<StateLayout> {};
INSTANTIATE_TEST_SUITE_P(Launch, AnyLayout,
                         testing::Values(StateLayout::full, StateLayout::compact),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST_P(AnyLayout, StateIsTheSameToTheBitHoweverItIsLaunched) {
  const auto expected = after_steps({}, GetParam());
  const std::vector<RigSpec> variants{
      {.local_size = 1},
      {.local_size = 37, .items = 3},
      {.local_size = driver_local_size},
      {.chunk_limit = 700},
      {.output = OutputStage::atomics, .local_size = 256},
      {.output = OutputStage::atomics,
       .local_size = 7,
       .items = 9,
       .tile_side = 89,
       .chunk_limit = 1024},
      {.output = OutputStage::atomics,
       .local_size = driver_local_size,
       .items = 9,
       .tile_side = 89},
      {.output = OutputStage::bands},
      {.output = OutputStage::bands, .local_size = driver_local_size},
      {.output = OutputStage::bands, .local_size = 100, .items = 2, .chunk_limit = 1111}};
  for (size_t i = 0; i < variants.size(); ++i)
    EXPECT_TRUE(after_steps(variants[i], GetParam()) == expected) << "variant " << i;

  RigSpec reseeded;
  reseeded.settings.seed = 2;
  EXPECT_FALSE(after_steps(reseeded, GetParam()) == expected);
}

TEST(Launch, RedrawingMovesNothing) {
  Rig rig({});
  rig.step();
  const auto particles = rig.particles();
  const auto vertices = rig.vertices();
  rig.input.moving = false;
  rig.step(3);
  EXPECT_TRUE(rig.particles() == particles);
  EXPECT_TRUE(rig.vertices() == vertices);
}

TEST(Schedule, EachParticleIsSteppedOnceAStepAndRebornOnceALifetime) {
  for (const uint64_t count : {7, 300, 1000, 1024}) {
    Rig rig(
        {.particles = count, .chunk_limit = 333, .scene_source = scene_of("p.x = -1", "p.x += 1")});
    for (int step = 0; step < 305; ++step, rig.step()) {
      const auto particles = rig.particles();
      for (uint64_t i = 0; i < count; ++i) {
        ASSERT_EQ(particles[i].position[0], reference_age(rig.simulation, i))
            << i << " of " << count << " in step " << step;
      }
    }
  }
}

TEST(Schedule, ACohortCoversTheEmitterEvenlyAndInOrder) {
  constexpr size_t cohort = 4096;
  const Rig rig({.particles = 300 * cohort,
                 .scene_source = scene_of("p.x = 16 * birth.spot.x; p.y = birth.spot.y")});
  const auto spots = rig.simulation.read(1, cohort);
  std::array<std::array<int, 4>, 64> cells{};
  for (size_t i = 0; i < cohort; ++i) {
    const auto& [x, y, unused] = spots[i].position;
    ++cells.at(static_cast<size_t>(x * 4)).at(static_cast<size_t>(y * 4));
    if (i > 0 && i + 1 < cohort) {
      ASSERT_LT(std::hypot(x - spots[i - 1].position[0], y - spots[i - 1].position[1]), 0.15) << i;
    }
  }
  for (const auto& column : cells) {
    for (const int count : column)
      ASSERT_NEAR(count, 16, 1);  // random spots would stray by 4 or more
  }
}

TEST(DebugKernels, PassAHealthySceneAndAgreeWithRelease) {
  Rig debug({.output = OutputStage::bands, .build = Build::debug});
  Rig release({.output = OutputStage::bands});
  debug.step(2);
  release.step(2);
  EXPECT_TRUE(debug.simulation.take_faults().empty());
  EXPECT_TRUE(has(debug.simulation.launcher->program.facts.options, "-cl-opt-disable"));
  EXPECT_NEAR(debug.particles()[123].position[1], release.particles()[123].position[1], 1e-3);
}

TEST(DebugKernels, NameTheFirstParticleThatIsNotFinite) {
  Rig rig({.build = Build::debug, .chunk_limit = 512, .scene_source = scene_of("", "p.vx *= p.x")});
  rig.step(2);
  const std::vector<Particle> doomed{{{1e30F, 0, 0}, {1e30F, 0, 0}}};
  rig.simulation.write(900, doomed);
  rig.simulation.write(617, doomed);
  ASSERT_TRUE(rig.simulation.take_faults().empty());
  rig.step();
  EXPECT_EQ(rig.simulation.take_faults().at(0).text,
            "Particle 617 was the first to get a value that is not finite, in step 3.");
  EXPECT_TRUE(rig.simulation.take_faults().empty());
}

TEST(DebugKernels, NameTheFirstIndexOutOfBounds) {
  Rig rig({.build = Build::debug, .scene_source = scene_of("")});
  rig.simulation.state->chunks[0].capacity = 950;
  rig.step();
  EXPECT_TRUE(has(rig.simulation.take_faults().at(0).text,
                  "Particle 950 was the first to use an index out of bounds"));
}

TEST(Build, AFailureCarriesTheCompilersLog) {
  try {
    const Rig rig({.scene_source = scene_of("p.x = no_such_name")});
    FAIL() << "it built";
  } catch (const Error& error) {
    EXPECT_TRUE(has(error.what(), "test.cl does not build"));
    EXPECT_TRUE(has(error.what(), "no_such_name"));
  }
}

}  // namespace
}  // namespace embers::test
