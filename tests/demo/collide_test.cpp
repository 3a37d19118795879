// Collide against a double-precision reference that tries every pair.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <random>

#include "demo/scenes/reference.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

RigSpec spheres_of(RigSpec spec, std::map<std::string, double, std::less<>> parameters) {
  spec.output = OutputStage::solids;
  spec.settings = {.scene = "collide", .parameters = std::move(parameters)};
  return spec;
}

// From the state as kernels/collide/collide.cl lays it out, by each sphere's number.
std::vector<int> contacts_found(const Simulation& run) {
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  const auto stored = run.context.read<cl_float4>(chunk.stored, 2 * size_t{chunk.capacity});
  std::vector<int> contacts(chunk.count, -1);
  for (size_t i = 0; i < chunk.count; ++i) {
    contacts.at(std::bit_cast<uint32_t>(stored[i].s[3]) - 0x40000000) =
        static_cast<int>(stored[chunk.capacity + i].s[3]);
  }
  return contacts;
}

// Returns the most contacts of one sphere.
int expect_brute_force(Rig& rig, float reach, double tolerance) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> any(-reach, reach);
  std::uniform_real_distribution<float> pace(-1, 1);
  std::vector<Particle> before(rig.simulation.count);
  for (Particle& p : before)
    p = {{any(random), any(random), any(random)}, {pace(random), pace(random), pace(random)}};
  rig.step();  // so that the spheres are out of order, and the grid has been used
  rig.simulation.write(0, before);
  rig.step();
  const std::vector<Sphere> expected = brute_force_step(rig.simulation, before);
  const std::vector<Particle> after = rig.particles();
  const std::vector<int> contacts = contacts_found(rig.simulation);
  double total = 0;
  for (size_t i = 0; i < after.size() && !testing::Test::HasFailure(); ++i) {
    EXPECT_EQ(contacts[i], expected[i].contacts) << i;
    EXPECT_LT(glm::distance(body_of(after[i]).velocity, expected[i].body.velocity), tolerance) << i;
    EXPECT_LT(glm::distance(body_of(after[i]).position, expected[i].body.position), 1e-5) << i;
    total += expected[i].contacts;
  }
  EXPECT_NEAR(rig.reading("contacts_per_sphere"), total / static_cast<double>(after.size()), 1e-6);
  return *std::ranges::max_element(contacts);
}

TEST(Collide, FindsTheContactsOfBruteForceAtAwkwardSizes) {
  for (const bool on_cpu : {true, false}) {
    Rig rig(spheres_of({.as_on_cpu = on_cpu},
                       {{"radius", 0.07}, {"substeps", 1}, {"stir", 0}, {"tilt", 20}}));
    for (const auto& [count, local_size] : {std::pair<uint64_t, size_t>{1, 7},
                                            {2, 7},
                                            {257, 7},
                                            {1031, driver_local_size},
                                            {2741, 96}}) {
      SCOPED_TRACE(count);
      rig.refill(count, local_size);
      for (const char* kernel : {"bin", "scan", "reorder", "list"})
        rig.set_local_size(kernel, local_size);
      EXPECT_GE(expect_brute_force(rig, 0.93F, 1e-4), count > 1000 ? 5 : 0);
    }
  }
}

TEST(Collide, ACrowdedCellDropsNoContact) {
  Rig rig(spheres_of({.particles = 700}, {{"radius", 0.07}, {"substeps", 1}, {"stir", 0}}));
  EXPECT_EQ(expect_brute_force(rig, 0.03F, 2e-3), 699);
}

// A scene that has just been set up expects the top speed, and so sorts in every step.
TEST(Collide, ListsThatLastChangeNoBitEvenWhenSpheresOutrunThem) {
  const RigSpec spec = spheres_of({.particles = 1000, .picture = {8, 8}},
                                  {{"substeps", 32}, {"ball", 0}, {"stir", 0}});
  Rig lasting(spec);
  Rig fresh(spec);
  lasting.step(30);
  for (const float kick : {0.0F, 3.0F, 10.0F, 60.0F}) {
    lasting.step(20);
    std::vector<Particle> before = lasting.particles();
    for (size_t i = 0; i < before.size(); i += 7) before[i].velocity.at(i % 3) -= kick;
    fresh.simulation.populate();
    for (Rig* rig : {&lasting, &fresh}) {
      rig->simulation.write(0, before);
      rig->step();
    }
    EXPECT_EQ(fresh.reading("sorts"), 32);
    EXPECT_LE(lasting.reading("sorts"), 8) << kick;
    EXPECT_TRUE(lasting.particles() == fresh.particles()) << kick;
  }
}

TEST(Collide, SpheresInOnePlacePart) {
  Rig rig(spheres_of({.particles = 2}, {{"gravity", 0}, {"ball", 0}}));
  rig.simulation.write(0, std::vector<Particle>(2));
  rig.step();  // each has a wall of its own, which it would soon meet
  EXPECT_GT(rig.particles()[1].position[0], 0.1);
  EXPECT_EQ(rig.particles()[0].position[0], -rig.particles()[1].position[0]);
}

void expect_in_the_box(const Rig& rig) {
  const double wall = 1 - rig.reading("radius") + 1e-6;
  for (const Particle& particle : rig.particles()) {
    for (const float coordinate : particle.position) ASSERT_LE(std::abs(coordinate), wall);
  }
}

TEST(Collide, NothingLeavesTheBoxOrBlowsUpInTenThousandSteps) {
  Rig rig(spheres_of({.particles = 300, .picture = {8, 8}},
                     {{"substeps", 10}, {"stir", 3}, {"ball", 0.45}}));
  for (int frame = 0; frame < 1000; frame += 100) {
    if (frame == 700) rig.simulation.parameters[rig.simulation.scene().parameter_index("stir")] = 0;
    rig.step(100);
    expect_in_the_box(rig);
    EXPECT_LT(rig.reading("mean_speed"), 2.5) << "the ball itself reaches 4";
  }
  EXPECT_LT(rig.reading("mean_speed"), 0.02) << "they have not come to rest";
  EXPECT_GT(rig.reading("contacts_per_sphere"), 3);
}

TEST(Collide, TheHarshestSettingsStayInTheBox) {
  Rig rig(spheres_of({.particles = 1000}, {{"substeps", 1},
                                           {"gravity", 20},
                                           {"tilt", 135},
                                           {"spring", 0.3},
                                           {"damping", 0},
                                           {"ball", 0.6}}));
  rig.step(200);
  expect_in_the_box(rig);
}

TEST(Collide, ADeepPileTakesTheStepsThatKeepItHard) {
  const auto deepest_overlap = [](std::map<std::string, double, std::less<>> parameters) {
    parameters.insert({{"gravity", 20}, {"spring", 0.1}, {"ball", 0}, {"drag", 2}});
    Rig rig(spheres_of({.particles = 1500, .picture = {8, 8}}, parameters));
    rig.step(150);
    const std::vector<Particle> pile = rig.particles();
    double nearest = 1;
    for (size_t i = 0; i < pile.size(); ++i) {
      for (size_t j = 0; j < i; ++j)
        nearest =
            std::min(nearest, glm::distance(body_of(pile[i]).position, body_of(pile[j]).position));
    }
    const double overlap = 1 - nearest / (2 * rig.reading("radius"));
    EXPECT_NEAR(rig.reading("overlap"), overlap, 2e-3);
    return overlap;
  };
  EXPECT_LT(deepest_overlap({}), 0.05);
  EXPECT_GT(deepest_overlap({{"substeps", 8}}), 0.05) << "a count of steps that is set must hold";
}

TEST(Collide, TheLaunchDoesNotChangeABit) {
  Rig one(spheres_of({.particles = 1000, .local_size = 96}, {}));
  Rig other(spheres_of({.particles = 1000, .local_size = 7}, {}));
  for (const char* kernel : {"bin", "scan"}) other.set_local_size(kernel, 7);
  one.step(40);
  other.step(40);
  EXPECT_TRUE(one.particles() == other.particles());
}

TEST(Collide, TheBallFollowsThePointerAndPushesSpheres) {
  Rig rig(spheres_of({.particles = 1}, {{"gravity", 0}, {"stir", 0}}));
  rig.simulation.write(0, std::vector<Particle>{{{0, -0.33F, 0}, {}}});
  rig.input = {.ray_origin = {0, -0.33F, 5}, .ray_direction = {0, 0, -1}, .pull = 1};
  rig.step(10);
  EXPECT_NEAR(rig.reading("ball_x"), 0, 1e-5);
  EXPECT_LT(rig.particles()[0].position[0], -0.4);
}

TEST(Collide, BothKernelsDrawTheNearerSphereAtItsSize) {
  const CameraPose pose{0, 0, 3, {0, 0, 0}};
  std::vector<std::vector<uint32_t>> pictures;
  for (const bool on_cpu : {true, false}) {
    Rig rig(spheres_of({.particles = 3, .as_on_cpu = on_cpu}, {{"radius", 0.1}}));
    rig.simulation.write(0, std::vector<Particle>{{{0, 0, -0.5F}}, {{0, 0, 0.5F}}, {{0, 30, 0}}});
    rig.look_from(pose);
    rig.input.moving = false;
    rig.step();
    const std::vector<uint32_t>& words = pictures.emplace_back(rig.canvas<uint32_t>());
    EXPECT_EQ(words.back(), UINT32_MAX - 1) << "one is out of view";
    const double extent = reference_pixel(pose, {320, 180}, {0.1, 0, 0.5})->x - 160;
    const auto lit = std::count_if(words.begin(), words.end() - 1,
                                   [](uint32_t word) { return word != UINT32_MAX; });
    EXPECT_NEAR(static_cast<double>(lit), 3.1416 * extent * extent, 12);
    EXPECT_NEAR((words[90 * 320 + 160] >> 16) / 65535.0 * 3.6 - 1.8, -0.6, 1e-3);
  }
  for (size_t i = 0; i < pictures[0].size(); ++i)
    ASSERT_NEAR(pictures[0][i] >> 16, pictures[1][i] >> 16, 1) << i;
}

}  // namespace
}  // namespace embers::test
