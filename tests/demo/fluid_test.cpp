// Fluid against a double-precision reference, and against real water.
#include "demo/scenes/fluid/fluid.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <glm/geometric.hpp>
#include <random>

#include "demo/scenes/reference.hpp"
#include "demo/settings/settings_fields.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

RigSpec water_of(uint64_t particles, std::string_view set, RigSpec spec = {.picture = {8, 8}}) {
  spec.particles = particles;
  spec.output = OutputStage::solids;
  spec.settings.scene = "fluid";
  find_field("set").parse(spec.settings, set);
  return spec;
}

void set_live(Rig& rig, std::string_view parameter, double value) {
  rig.simulation.parameters[rig.simulation.scene().parameter_index(parameter)] = value;
}

TEST(Fluid, AStepMatchesEveryPairInDoublePrecision) {
  for (const bool on_cpu : {true, false}) {
    // So large that a frame is one step.
    Rig rig(water_of(1,
                     "column_width=12,column_height=14,tank_length=30,obstacle=4,gravity=2,tilt=20,"
                     "viscosity=0.1",
                     {.picture = {8, 8}, .as_on_cpu = on_cpu}));
    for (const auto& [count, local_size] :
         {std::pair<uint64_t, size_t>{1, 7}, {7, 7}, {9, 7}, {1031, 96}}) {
      SCOPED_TRACE(count);
      rig.refill(count, local_size);
      ASSERT_EQ(rig.simulation.pace().steps, 1U);
      rig.step(330);  // until it breaks over the block
      const std::vector<Particle> before = rig.particles();
      rig.step();
      const std::vector<Body> expected = water_after_frame(rig.simulation, before);
      const std::vector<Particle> after = rig.particles();
      for (size_t i = 0; i < count; ++i) {
        ASSERT_LT(glm::distance(body_of(after[i]).velocity, expected[i].velocity), 1e-3) << i;
        ASSERT_LT(glm::distance(body_of(after[i]).position, expected[i].position), 1e-4) << i;
      }
    }
  }
}

// The neighbours then overflow a list.
TEST(Fluid, ACrowdedRowDropsNoNeighbour) {
  Rig rig(water_of(400, "column_width=12,column_height=14,tank_length=30,gravity=2"));
  std::mt19937 random(5);
  std::uniform_real_distribution<float> any(4, 9);
  std::vector<Particle> before(400);
  for (Particle& p : before) p.position = {any(random), any(random), any(random)};
  rig.simulation.write(0, before);
  rig.step();
  const std::vector<Body> expected = water_after_frame(rig.simulation, before);
  const std::vector<Particle> after = rig.particles();
  for (size_t i = 0; i < after.size(); ++i)
    ASSERT_LT(glm::distance(body_of(after[i]).velocity, expected[i].velocity), 1e-2) << i;
}

using Curve = std::vector<glm::dvec2>;

double value_at(const Curve& curve, double x) {
  const auto next = std::ranges::find_if(curve, [&](glm::dvec2 point) { return point.x >= x; });
  const glm::dvec2 last = *(next - 1);
  return std::lerp(last.y, next->y, (x - last.x) / (next->x - last.x));
}

TEST(Fluid, TheDamBreaksAsInTheExperiments) {
  const Curve martin_and_moyce{{0.84, 1.22}, {1.19, 1.44}, {1.43, 1.67}, {1.63, 1.89}, {1.83, 2.11},
                               {1.98, 2.33}, {2.20, 2.56}, {2.32, 2.78}, {2.51, 3.00}, {2.65, 3.22},
                               {2.83, 3.44}, {2.98, 3.67}, {3.11, 3.89}};
  const Curve koshizuka_and_oka{{0.769, 1.252}, {1.153, 1.505}, {1.537, 1.892}, {1.935, 2.241},
                                {2.323, 2.615}, {2.719, 3.003}, {3.096, 3.624}};
  constexpr double width = 0.5;
  Rig rig(
      water_of(6000, "column_width=0.5,column_height=1,tank_length=3,tank_depth=0.5,obstacle=0"));
  int compared = 0;
  for (int frame = 1; frame < 29; ++frame) {
    rig.step();
    EXPECT_LT(rig.reading("compression"), 0.02);
    const double time = frame * frame_seconds * std::sqrt(2 * 9.81 / width);
    if (time < 1) continue;
    const auto [low, high] =
        std::minmax({value_at(martin_and_moyce, time), value_at(koshizuka_and_oka, time)});
    EXPECT_GT(rig.reading("front") / width, 0.9 * low) << time;
    EXPECT_LT(rig.reading("front") / width, 1.1 * high) << time;
    ++compared;
  }
  EXPECT_EQ(compared, 19);
  float farthest = 0;
  for (const Particle& particle : rig.particles())
    farthest = std::max(farthest, particle.position[0]);
  EXPECT_NEAR(rig.reading("front"), farthest, 2 * rig.reading("spacing"));
}

TEST(Fluid, ComesToRestAtItsLevelAndOnlyLosesEnergy) {
  Rig rig(water_of(1000, "column_width=1,column_height=1,tank_length=2,tank_depth=1,obstacle=0"));
  double energy = rig.reading("energy");
  EXPECT_NEAR(energy, 1000 * 9.81 * 0.5, 100);
  for (int second = 0; second < 20; ++second) {
    rig.step(60);
    EXPECT_LT(rig.reading("energy"), energy * 1.002) << second;
    energy = rig.reading("energy");
  }
  EXPECT_LT(rig.reading("mean_speed"), 0.01);
  EXPECT_LT(rig.reading("compression"), 0.02);
  // Five layers of particles, which come a tenth of a spacing too near each wall.
  EXPECT_NEAR(energy, 1000 * 9.81 * 0.25, 200) << "it should lie half a metre deep";
}

TEST(Fluid, KeepsItsVolumeByACountOfItsParticles) {
  Rig rig(water_of(
      6000,
      "column_width=2,column_height=2,tank_length=3,tank_depth=1.5,obstacle=0,viscosity=0.03"));
  rig.step(300);
  // Soft edges keep the layers along the walls out of the count.
  const auto within = [](double place, double from, double to) {
    return std::clamp(4 * std::min(place - from, to - place), 0.0, 1.0);
  };
  double inside = 0;
  for (const Particle& particle : rig.particles()) {
    const glm::dvec3 at = body_of(particle).position;
    inside += within(at.x, 0.3, 2.7) * within(at.y, 0.25, 1.05) * within(at.z, 0.25, 1.25);
  }
  const double compression =
      inside * std::pow(rig.reading("spacing"), 3) / (2.15 * 0.55 * 0.75) - 1;
  EXPECT_NEAR(compression, 0, 0.02);
  EXPECT_NEAR(compression, rig.reading("compression"), 0.007);
}

TEST(Fluid, ViscosityHoldsTheFrontBack) {
  const auto front = [](std::string_view set) {
    Rig rig(water_of(1000,
                     std::string("column_width=0.2,column_height=0.4,tank_length=2,").append(set)));
    rig.step(20);
    return rig.reading("front");
  };
  EXPECT_LT(front("viscosity=0.05"), 0.8 * front("viscosity=0"));
}

TEST(Fluid, NoUseOfTheControlsSpillsADrop) {
  Rig rig(water_of(1000, "", {.build = Build::release, .picture = {8, 8}}));
  const glm::dvec3 size = Tank(rig.simulation).size;
  std::mt19937 random(7);
  std::uniform_real_distribution<float> any(-2, 2);
  for (int change = 0; change < 200; ++change) {
    for (const Parameter& parameter : rig.simulation.scene().parameters) {
      if (parameter.cost != Parameter::Cost::nothing || random() % 3 != 0) continue;
      set_live(rig, parameter.name,
               std::array{parameter.min, parameter.max, parameter.initial}.at(random() % 3));
    }
    rig.input.ray_origin = {any(random), any(random), 4};
    rig.input.ray_direction = {0, 0, -1};
    rig.input.pull = static_cast<float>(random() % 3) - 1;
    rig.step(8);
    for (const Particle& particle : rig.particles()) {
      const auto [position, velocity] = body_of(particle);
      ASSERT_TRUE(glm::all(glm::greaterThan(position, glm::dvec3(0))) &&
                  glm::all(glm::lessThan(position, size)))
          << change;
      ASSERT_LT(glm::length(velocity), 50) << change;
    }
  }
}

TEST(Fluid, TheBallFollowsThePointerAndShiftStirs) {
  const std::string pool = "column_width=0,column_height=1,tank_length=3,obstacle=0";
  Rig rig(water_of(2000, pool));
  rig.input = {.ray_origin = {0.5F, -0.3F, 5}, .ray_direction = {0, 0, -1}, .pull = 1};
  rig.step(40);
  const Tank tank(rig.simulation);
  const Fittings& fittings = dynamic_cast<const Fluid&>(rig.simulation).fittings();
  EXPECT_NEAR((fittings.ball.x - tank.size.x / 2) * tank.view_scale(), 0.5, 1e-5);
  EXPECT_NEAR(fittings.ball_radius, 0.16 * 1.5, 1e-9);
  for (const Particle& particle : rig.particles())
    ASSERT_GT(glm::distance(body_of(particle).position, fittings.ball), fittings.ball_radius);

  const auto speed_with = [&](float pull) {
    rig.refill(2000, 64);
    rig.input.pull = pull;
    rig.step(30);
    return rig.reading("mean_speed");
  };
  EXPECT_GT(speed_with(-1), 3 * speed_with(0));
}

TEST(Fluid, TheLaunchDoesNotChangeABit) {
  Rig one(water_of(1000, "pour=0.1,stroke=0.1", {.local_size = 96, .picture = {8, 8}}));
  Rig other(water_of(1000, "pour=0.1,stroke=0.1", {.local_size = 7, .picture = {8, 8}}));
  for (const char* kernel : {"bin", "scan", "density"}) other.set_local_size(kernel, 7);
  one.step(40);
  other.step(40);
  EXPECT_TRUE(one.particles() == other.particles());
}

// A CPU fills in between its rays, and takes blocks that may overhang the picture.
TEST(Fluid, ACpuDrawsWhatAGpuDoesWithSmoothEdges) {
  Rig cpu(water_of(2000, "", {.picture = {321, 183}, .as_on_cpu = true}));
  Rig gpu(water_of(2000, "", {.picture = {321, 183}, .as_on_cpu = false}));
  cpu.step(50);
  gpu.simulation.write(0, cpu.particles());
  cpu.simulation.write(0, cpu.particles());
  cpu.step();
  gpu.step();
  const std::vector<uint32_t> coarse = cpu.output<uint32_t>();
  const std::vector<uint32_t> fine = gpu.output<uint32_t>();
  const auto green = [](uint32_t pixel) { return static_cast<int>(pixel >> 8 & 255); };
  int far_off = 0;
  for (size_t i = 0; i < fine.size(); ++i) {
    ASSERT_EQ(coarse[i] >> 24, 255U) << i;
    far_off += std::abs(green(coarse[i]) - green(fine[i])) > 40 ? 1 : 0;
  }
  EXPECT_LT(far_off, 80);

  // Up each column to the tank's front edge, which slopes: a hard one would jump at once.
  for (const std::vector<uint32_t>& picture : {coarse, fine}) {
    int softened = 0;
    for (size_t column = 90; column < 220; ++column) {
      const auto at = [&](size_t row) { return green(picture.at(row * 321 + column)); };
      size_t row = 182;
      while (at(row) < 30) --row;
      softened += at(row) < 0.8 * at(row - 2) ? 1 : 0;
    }
    EXPECT_GT(softened, 40);
  }
}

TEST(Fluid, TheBlockHidesWhatIsBehindItAlone) {
  Rig rig(water_of(1, "view=speed,obstacle=1.5", {.picture = {64, 36}}));
  rig.input.moving = false;
  rig.look_from({90, 0, 4, {0, -0.4, 0}});
  const auto picture_with = [&](std::array<float, 3> position) {
    rig.simulation.write(0, std::vector<Particle>{{position, {}}});
    rig.step();
    return rig.output<uint32_t>().at(18 * 64 + 32);
  };
  const uint32_t block = picture_with({0, 1e3F, 0});
  EXPECT_EQ(picture_with({2.6F, 0.9F, 1.25F}), block);
  EXPECT_NE(picture_with({3.9F, 0.9F, 1.25F}), block);
}

TEST(Fluid, DeeperWaterIsDarkerAndBlue) {
  const auto middle_pixel = [](std::string_view depth) {
    Rig rig(
        water_of(4000,
                 std::string("column_width=0,obstacle=0,tank_length=4,tank_depth=4,column_height=")
                     .append(depth),
                 {.picture = {33, 19}}));
    rig.look_from({0, 80, 4, {0.1, 0, 0.1}});
    rig.step();
    const uint32_t pixel = rig.output<uint32_t>().at(9 * 33 + 16);
    return glm::ivec3(pixel >> 16 & 255, pixel >> 8 & 255, pixel & 255);
  };
  const glm::ivec3 shallow = middle_pixel("0.3");
  const glm::ivec3 deep = middle_pixel("1.6");
  EXPECT_LT(deep.r, shallow.r - 40);
  EXPECT_GT(deep.b, deep.r + 40);
}

}  // namespace
}  // namespace embers::test
