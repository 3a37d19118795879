#include "demo/scenes/galaxy/galaxy.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <glm/geometric.hpp>
#include <set>

#include "demo/scenes/reference.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

RigSpec galaxy_of(RigSpec spec, const char* variant, const char* model = "collision") {
  spec.settings.scene = "galaxy";
  spec.settings.choices = {{"variant", variant}, {"model", model}};
  return spec;
}

void expect_leapfrog(Rig& rig) {
  Cluster expected(rig.simulation);
  for (int step = 0; step < 2; ++step) expected.leapfrog(rig.simulation.parameter("pace") / 60);
  rig.step(2);
  const Cluster found(rig.simulation);
  for (size_t i = 0; i < found.bodies.size(); ++i) {
    ASSERT_LT(glm::distance(found.bodies[i].velocity, expected.bodies[i].velocity), 3e-5) << i;
    ASSERT_LT(glm::distance(found.bodies[i].position, expected.bodies[i].position), 2e-6) << i;
  }
}

TEST(Galaxy, EachVariantMatchesTheReferenceAtAwkwardSizes) {
  for (const auto& [variant, items] :
       {std::pair{"naive", 1U}, {"tiled", 1U}, {"fast", 1U}, {"fast", 8U}}) {
    Rig rig(galaxy_of({.items = items, .settings = {.parameters = {{"gravity", 1.5}}}}, variant));
    for (const auto& [count, local_size] : {std::pair<uint64_t, size_t>{1, 7},
                                            {2, 7},
                                            {257, 7},
                                            {1031, 96},
                                            {771, driver_local_size}}) {
      SCOPED_TRACE(fmt::format("{}, {} each, {} bodies", variant, items, count));
      rig.refill(count, local_size);
      expect_leapfrog(rig);
    }
  }
}

// With few compute units, a small count is enough for the paired kernel, and takes many launches.
TEST(Galaxy, PairedForcesMatchForOddAndEvenNumbersOfBlocks) {
  Rig rig(galaxy_of({.items = 4, .as_on_cpu = false}, "fast"));
  rig.simulation.context.device.facts.compute_units = 1;
  for (const auto& [count, local_size] :
       {std::pair<uint64_t, size_t>{28 * 5, 7}, {28 * 6 - 27, 7}, {1999, 7}, {1031, 32}}) {
    SCOPED_TRACE(count);
    rig.refill(count, local_size);
    EXPECT_EQ(rig.simulation.kernels(true).front().flops, 13 * count * count)
        << "not the paired one";
    expect_leapfrog(rig);
  }
  rig.refill(1500, driver_local_size);
  expect_leapfrog(rig);
}

TEST(Galaxy, ACpusPairedTilesMatchForOddAndEvenNumbersOfThem) {
  Rig rig(galaxy_of({.local_size = 3, .items = 16, .as_on_cpu = true}, "fast"));
  rig.simulation.context.device.facts.compute_units = 1;
  for (const uint64_t count : {300, 256 * 3, 256 * 3 + 1, 256 * 5 - 17, 256 * 17 + 5}) {
    SCOPED_TRACE(count);
    rig.refill(count, 3);
    EXPECT_EQ(rig.simulation.kernels(true).front().flops, 13 * count * count)
        << "not the paired one";
    expect_leapfrog(rig);
  }
  rig.refill(200, 3);
  EXPECT_EQ(rig.simulation.kernels(true).front().flops, 18 * 200 * 200) << "too few to pair";
  expect_leapfrog(rig);
}

TEST(Galaxy, LongPassesAreSplitIntoLaunches) {
  Rig whole(galaxy_of({.particles = 9001, .items = 8}, "fast"));
  Rig split(galaxy_of({.particles = 9001, .local_size = driver_local_size, .items = 8}, "fast"));
  split.simulation.context.device.facts.compute_units = 1;
  split.simulation.context.device.facts.integrated = true;
  EXPECT_GT(split.run_alone("gravity").size(), 1U);
  whole.step();
  split.step();
  const Cluster one(whole.simulation);
  const Cluster other(split.simulation);
  for (size_t i = 0; i < one.bodies.size(); ++i)
    ASSERT_LT(glm::distance(one.bodies[i].velocity, other.bodies[i].velocity), 1e-5) << i;
}

// The orbit of Chenciner and Montgomery, from its published starting values.
TEST(Galaxy, KeepsTheFigureEightForAPeriod) {
  constexpr double period = 6.32591398;
  constexpr int steps = 1200;
  const std::vector<Star> start{
      {{{0.97000436F, -0.24308753F, 0}, {0.46620368F, 0.43236573F, 0}}, 1},
      {{{-0.97000436F, 0.24308753F, 0}, {0.46620368F, 0.43236573F, 0}}, 1},
      {{{0, 0, 0}, {-0.93240737F, -0.86473146F, 0}}, 1}};
  for (const char* variant : {"naive", "tiled", "fast"}) {
    Rig rig(galaxy_of(
        {.particles = 3,
         .local_size = 7,
         .settings = {.parameters = {{"softening", 0.001}, {"pace", 60 * period / steps}}}},
        variant));
    dynamic_cast<Galaxy&>(rig.simulation).place(start);
    // After each third of the period, each body is where the one before it was.
    for (size_t third = 1; third <= 3; ++third) {
      rig.step(steps / 3);
      for (size_t i = 0; i < 3; ++i) {
        EXPECT_LT(glm::distance(body_of(rig.particles()[i]).position,
                                body_of(start[(i + 3 - third) % 3].motion).position),
                  1e-3)
            << variant << ", third " << third;
      }
    }
  }
}

TEST(Galaxy, APlummerSphereKeepsItsEnergy) {
  Rig rig(galaxy_of({.particles = 1500, .items = 8}, "fast", "plummer"));
  const Cluster start(rig.simulation);
  EXPECT_NEAR(start.energy(), -0.25, 0.025);
  EXPECT_NEAR(start.kinetic(), -start.energy(), 0.025) << "it is not in balance";
  EXPECT_GT(std::set(start.masses.begin(), start.masses.end()).size(), 1000U);
  rig.step(1000);
  const double energy = Cluster(rig.simulation).energy();
  const double drift = (energy - start.energy()) / -start.energy();
  fmt::print("energy drift over 1,000 steps: {:.5f}%\n", 100 * drift);
  EXPECT_LT(std::abs(drift), 1e-3);
  EXPECT_NEAR(rig.reading("energy"), energy, 1e-6);
  EXPECT_NEAR(rig.reading("energy_drift"), drift, 4e-6);
  EXPECT_EQ(rig.reading("energy_drift_steps"), 1000);
}

TEST(Galaxy, TheMouseAddsEnergyThatIsNotCalledDrift) {
  Rig rig(galaxy_of({.particles = 300}, "naive", "disc"));
  const double before = rig.reading("energy");
  rig.input = {.ray_origin = {2, 0, 0}, .ray_direction = {0, 1, 0}, .pull = 1};
  rig.step(60);
  EXPECT_GT(Cluster(rig.simulation).bodies.back().velocity.x, 0.1);
  EXPECT_GT(rig.reading("energy"), before + 0.01);
  EXPECT_EQ(rig.reading("energy_drift_steps"), 0);
}

}  // namespace
}  // namespace embers::test
