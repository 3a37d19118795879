// Flow against its double-precision reference.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>
#include <random>

#include "demo/scenes/reference.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

using glm::dvec3;

std::vector<Particle> scattered(size_t count, float reach) {
  std::mt19937 random(5);
  std::uniform_real_distribution<float> any(-reach, reach);
  std::vector<Particle> particles(count);
  for (Particle& p : particles)
    p = {{any(random), any(random), any(random)}, {any(random), any(random), any(random)}};
  return particles;
}

// One step with no births, from all over the scene.
void expect_flow_step(Rig& rig, double tolerance) {
  rig.simulation.write(0, scattered(rig.simulation.count, 9));
  const std::vector<Particle> before = rig.particles();
  rig.run_alone("step");
  const std::vector<Particle> after = rig.particles();
  for (size_t i = 0; i < before.size(); ++i) {
    const Body expected = flow_step(rig.simulation, rig.input, body_of(before[i]));
    ASSERT_LT(glm::distance(body_of(after[i]).velocity, expected.velocity), tolerance) << i;
    ASSERT_LT(glm::distance(body_of(after[i]).position, expected.position), 1e-4) << i;
  }
}

TEST(Flow, EachAttractorMatchesTheReference) {
  Settings settings{.scene = "flow",
                    .parameters = {{"lifetime", 60}, {"octaves", 3}, {"noise", 3}}};
  Rig rig({.particles = 1009, .first_step = 1234, .settings = settings, .as_on_cpu = false});
  for (const char* attractor : {"lorenz", "aizawa", "thomas", "halvorsen", "none"}) {
    SCOPED_TRACE(attractor);
    settings.choices["attractor"] = attractor;
    rig.simulation.parameters = rig.simulation.scene().parameter_values(settings);
    expect_flow_step(rig, 5e-4);
  }
}

TEST(Flow, ACpuBuildsInTheAttractorAndTheOctaves) {
  for (const auto& [attractor, octaves] : {std::pair{"aizawa", 0.0}, {"thomas", 3.0}}) {
    SCOPED_TRACE(attractor);
    Rig rig({.particles = 1024,
             .output = OutputStage::bands,
             .settings = {.scene = "flow",
                          .parameters = {{"lifetime", 60}, {"octaves", octaves}, {"noise", 3}},
                          .choices = {{"attractor", attractor}}},
             .as_on_cpu = true});
    EXPECT_EQ(rig.simulation.spec.fixed.size(), 2U);
    expect_flow_step(rig, 5e-4);
  }
}

TEST(Flow, WellsAndTheMouseMatchAtAwkwardSizes) {
  const Settings settings{.scene = "flow",
                          .parameters = {{"lifetime", 60}, {"inertia", 0.3}},
                          .wells = {{3, 0, 1, 1}, {-2, 4, 0, -2}, {0, -3, 0, 0.5}, {1, 1, 1, 1}}};
  for (const RigSpec& spec :
       std::vector<RigSpec>{{.particles = 1, .local_size = 7},
                            {.particles = 257, .output = OutputStage::bands, .local_size = 24},
                            {.particles = 1031,
                            .output = OutputStage::atomics,
                            .layout = StateLayout::compact,
                            .local_size = driver_local_size,
                            .items = 3}}) {
    RigSpec flow = spec;
    flow.settings = settings;
    Rig rig(flow);
    rig.input.ray_direction = {0, 0, 1};
    for (const float pull : {0.0F, 1.0F, -1.0F}) {
      SCOPED_TRACE(fmt::format("{} particles, pull {}", spec.particles, pull));
      rig.input.pull = pull;
      expect_flow_step(rig, 5e-4);
    }
  }
}

// From the device's own velocities, by central differences.
TEST(Flow, TheNoiseHasNoDivergence) {
  constexpr float half_gap = 1.0F / 128;
  Rig rig({.particles = 6 * 200,
           .settings = {.scene = "flow",
                        .parameters = {{"lifetime", 60}, {"octaves", 2}, {"noise", 5}},
                        .choices = {{"attractor", "none"}}}});
  std::vector<Particle> probes;
  for (const Particle& centre : scattered(200, 8)) {
    for (size_t side = 0; side < 6; ++side)
      probes.emplace_back(centre).position.at(side / 2) += side % 2 == 0 ? half_gap : -half_gap;
  }
  rig.simulation.write(0, probes);
  rig.run_alone("step");
  probes = rig.particles();
  double stretching = 0;
  for (size_t i = 0; i < probes.size(); i += 6) {
    double divergence = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      const double slope =
          (probes[i + 2 * axis].velocity.at(axis) - probes[i + 2 * axis + 1].velocity.at(axis)) /
          (2 * half_gap);
      divergence += slope;
      stretching += std::abs(slope) / 200;
    }
    EXPECT_NEAR(divergence, 0, 0.01);
  }
  EXPECT_GT(stretching, 1);
}

TEST(Flow, TheLaunchDoesNotChangeABit) {
  const Settings settings{.scene = "flow", .parameters = {{"lifetime", 60}}};
  Rig one({.particles = 3001, .settings = settings});
  Rig other(
      {.particles = 3001, .output = OutputStage::bands, .local_size = 24, .settings = settings});
  one.step(70);
  other.step(70);
  EXPECT_TRUE(one.particles() == other.particles());
}

}  // namespace
}  // namespace embers::test
