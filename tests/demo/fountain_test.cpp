// The kernels against the double-precision reference.
#include <gtest/gtest.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "demo/scenes/output_stage.hpp"
#include "demo/scenes/reference.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

// Steps the rig and the reference side by side. Particles that are reborn on the way drop out.
struct Race {
  explicit Race(Rig& rig, int steps) {
    for (const Particle& particle : rig.particles()) expected.push_back(body_of(particle));
    for (uint64_t i = 0; i < expected.size(); ++i) {
      if (reference_age(rig.simulation, i) + steps >= Schedule(rig.simulation).lifetime) continue;
      int bounces = 0;
      for (int n = 0; n < steps; ++n)
        bounces += reference_step(expected[i], rig.simulation, rig.input) ? 1 : 0;
      survivors.push_back(i);
      bounced += bounces > 0 ? 1 : 0;
    }
    rig.step(steps);
    for (const Particle& particle : rig.particles()) actual.push_back(body_of(particle));
  }

  double worst_metres() const {
    double worst = 0;
    for (const uint64_t i : survivors) {
      const double error = glm::distance(expected[i].position, actual[i].position);
      worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
    }
    return worst;
  }

  std::vector<Body> expected;
  std::vector<Body> actual;
  std::vector<uint64_t> survivors;
  size_t bounced = 0;
};

class AwkwardCount : public testing::TestWithParam<uint64_t> {};
INSTANTIATE_TEST_SUITE_P(Fountain, AwkwardCount, testing::Values(1, 2, 63, 299, 301, 4099),
                         testing::PrintToStringParamName());

TEST_P(AwkwardCount, FollowsTheReferenceInEveryOutputStage) {
  for (const OutputStage output : {OutputStage::points, OutputStage::atomics, OutputStage::bands}) {
    Rig rig({.particles = GetParam(), .output = output, .first_step = 100});
    const Race race(rig, 40);
    ASSERT_FALSE(race.survivors.empty());
    EXPECT_LT(race.worst_metres(), 2e-4) << name_of(output);
    if (GetParam() > 200) {
      EXPECT_GT(race.bounced, 10U);
    }
  }
}

TEST(Fountain, OneStepGivesTheReferenceVelocityAndVertex) {
  Rig rig({.particles = 5003, .chunk_limit = 2048});
  const Race race(rig, 1);
  const auto vertices = rig.vertices();
  ASSERT_EQ(vertices.size(), 5003U);
  for (const uint64_t i : race.survivors) {
    ASSERT_LT(glm::distance(race.expected[i].velocity, race.actual[i].velocity), 1e-4) << i;
    ASSERT_EQ(glm::dvec3(vertices[i][0], vertices[i][1], vertices[i][2]), race.actual[i].position)
        << i;
    ASSERT_NEAR(vertices[i][3], reference_heat(rig.simulation, i, race.actual[i]), 1e-4) << i;
  }
}

TEST(Fountain, EveryParticleAnswersToTheMouse) {
  for (const float pull : {1.0F, -1.0F}) {
    Rig rig({.particles = 2003, .output = OutputStage::atomics, .items = 8, .tile_side = 89});
    Rig untouched({.particles = 2003});
    rig.input.ray_origin = {1, 4, 15};
    rig.input.ray_direction = {0, -0.28F, -0.96F};
    rig.input.pull = pull;
    EXPECT_LT(Race(rig, 10).worst_metres(), 2e-4);
    untouched.step(10);
    EXPECT_TRUE(
        std::ranges::equal(rig.particles(), untouched.particles(), std::ranges::not_equal_to()));
  }
}

TEST(Fountain, BirthsFollowTheReference) {
  RigSpec spec{.particles = 60'001, .first_step = 4321};
  spec.settings.parameters = {{"spray", 0}, {"sway", 2}};
  Rig rig(spec);
  spec.scene_source =
      scene_of("p.x = birth.spot.x; p.y = birth.spot.y; p.z = birth.cycle; p.vx = birth.early");
  Rig births(spec);
  rig.step();
  births.step();
  const auto actual = rig.particles();
  const auto birth = births.particles();
  size_t newborn = 0;
  for (uint64_t i = 0; i < actual.size(); ++i) {
    if (reference_age(rig.simulation, i) != 0) continue;
    ++newborn;
    const auto [x, y, cycle] = birth[i].position;
    ASSERT_NEAR(cycle * 7200, 4322 + birth[i].velocity[0] / frame_seconds, 2e-3);
    Body expected = reference_spawn(rig.simulation, {x, y}, cycle, birth[i].velocity[0]);
    reference_step(expected, rig.simulation, rig.input);
    ASSERT_LT(glm::distance(expected.position, body_of(actual[i]).position), 1e-4) << i;
    ASSERT_LT(glm::distance(expected.velocity, body_of(actual[i]).velocity), 1e-3) << i;
  }
  EXPECT_EQ(newborn, 200U);
}

TEST(Fountain, StartsAsIfItHadBeenRunning) {
  Rig stepped({.particles = 1009});
  stepped.step(310);
  const auto expected = stepped.particles();
  const auto actual = Rig({.particles = 1009, .first_step = 310}).particles();
  for (size_t i = 0; i < actual.size(); ++i) {
    ASSERT_LT(glm::distance(body_of(expected[i]).position, body_of(actual[i]).position), 1e-3) << i;
    ASSERT_GE(actual[i].position[1], 0) << i;
  }
}

TEST(CompactState, StaysWithinTwoPixelsAt1080pOver240StepsOfFreeFlight) {
  for (const double drag : {0.0, 0.45}) {  // with no drag, every step rounds the same way
    RigSpec spec{.particles = 20'011, .layout = StateLayout::compact};
    spec.settings.parameters = {{"lifetime", 1200}, {"drag", drag}, {"gravity", 2.1}, {"speed", 3}};
    Rig rig(spec);
    std::vector<Particle> aloft(spec.particles);
    for (size_t i = 0; i < aloft.size(); ++i) {
      const auto spread = [i](size_t factor) {
        return static_cast<float>(i * factor % 2001) / 1000 - 1;
      };
      aloft[i] = {{spread(7), 4 + spread(11), spread(13)},
                  {spread(17), 5 + spread(19) / 2, spread(23)}};
    }
    rig.simulation.write(0, aloft);
    rig.simulation.take_faults();  // of the long-lived particles that were just replaced
    const Race race(rig, 240);
    ASSERT_EQ(race.bounced, 0U);
    ASSERT_GT(race.survivors.size(), 15'000U);
    double worst_pixels = 0;
    for (const uint64_t i : race.survivors) {
      const auto pixel = [](const Body& body) {
        return reference_pixel(scene_named("fountain").camera, {1920, 1080}, body.position).value();
      };
      worst_pixels =
          std::max(worst_pixels, glm::distance(pixel(race.expected[i]), pixel(race.actual[i])));
    }
    EXPECT_LT(worst_pixels, 2);
    EXPECT_TRUE(rig.simulation.take_faults().empty());
    std::printf("drag %.2f: worst drift %.2f pixels\n", drag, worst_pixels);
  }
}

TEST(CompactState, ClampsAndWarnsPastItsRange) {
  Rig rig({.particles = 2, .layout = StateLayout::compact});
  rig.simulation.write(0,
                       std::vector<Particle>{{{-31.5F, 0.25F, 31.5F}, {-0.5F, 31.75F, -31.75F}}});
  EXPECT_EQ(rig.particles()[0], (Particle{{-31.5F, 0.25F, 31.5F}, {-0.5F, 31.75F, -31.75F}}));
  EXPECT_TRUE(rig.simulation.take_faults().empty());

  rig.simulation.write(1, std::vector<Particle>{{{100, 1, -100}, {0, 0, 0}}});
  EXPECT_NEAR(rig.particles()[1].position[0], 32, 0.01);
  EXPECT_NEAR(rig.particles()[1].position[2], -32, 0.01);
  EXPECT_EQ(rig.simulation.take_faults().at(0).id, "compact-range");
}

}  // namespace
}  // namespace embers::test
