// The galaxy's tree, against direct sums in double precision.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "demo/scenes/galaxy/galaxy.hpp"
#include "demo/scenes/plan.hpp"
#include "demo/scenes/reference.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

RigSpec tree_of(RigSpec spec, const char* model) {
  spec.settings.scene = "galaxy";
  spec.settings.choices = {{"variant", "tree"}, {"model", model}};
  return spec;
}

std::vector<Star> stars_of(GalaxyModel model, uint64_t count) {
  std::vector<Star> stars = make_galaxy({model, count, 5, 1, 0.05});
  for (Star& star : stars) star.motion.velocity = {};
  return stars;
}

// From rest, a step's change of velocity is the force. The errors are relative, and in order.
std::vector<double> force_errors(Rig& rig, const std::vector<Star>& stars) {
  dynamic_cast<Galaxy&>(rig.simulation).place(stars);
  Cluster expected(rig.simulation);
  expected.leapfrog(rig.simulation.pace().dt);
  rig.step();
  const Cluster found(rig.simulation);
  std::vector<double> errors;
  for (size_t i = 0; i < stars.size(); ++i) {
    const glm::dvec3 wanted = expected.bodies[i].velocity;
    errors.push_back(glm::distance(found.bodies[i].velocity, wanted) /
                     (glm::length(wanted) + 1e-30));
    EXPECT_TRUE(std::isfinite(errors.back())) << i;
  }
  std::ranges::sort(errors);
  return errors;
}

double percentile_99(const std::vector<double>& errors) { return errors[errors.size() * 99 / 100]; }

// As a CPU sorts and walks, and as a GPU does.
class Tree : public testing::TestWithParam<bool> {
 protected:
  static RigSpec shaped(uint64_t count, double angle) {
    return {.particles = count,
            .local_size = 7,
            .items = GetParam() ? 16U : 4U,
            .settings = {.parameters = {{"opening_angle", angle}}},
            .as_on_cpu = GetParam()};
  }
};
INSTANTIATE_TEST_SUITE_P(On, Tree, testing::Bool(),
                         [](const auto& test) { return test.param ? "Cpu" : "Gpu"; });

// At this angle, one body that is lost or counted twice would show.
TEST_P(Tree, MatchesDirectSumsAtAwkwardCounts) {
  Rig rig(tree_of(shaped(1, 0.1), "plummer"));
  for (const uint64_t count : {1, 2, 3, 8, 9, 17, 255, 256, 257, 1031, 4099}) {
    rig.refill(count, 7);
    EXPECT_LT(force_errors(rig, stars_of(GalaxyModel::plummer, count)).back(), 5e-5) << count;
  }
}

TEST_P(Tree, KeepsItsErrorWithHeapsOutliersAndLines) {
  constexpr uint64_t count = 2003;
  Rig rig(tree_of(shaped(count, 0.35), "cube"));
  const std::vector<std::pair<const char*, void (*)(std::array<float, 3>&, size_t)>> changes{
      {"none", [](auto&, size_t) {}},
      {"three heaps",
       [](auto& at, size_t i) {
         at = {static_cast<float>(i % 3 * (i % 3)), 0.5F, 0};
       }},
      {"half in one heap",
       [](auto& at, size_t i) {
         if (i % 2 == 0) at = {0.25F, 0.25F, 0.25F};
       }},
      {"an outlier",
       [](auto& at, size_t i) {
         if (i == 77) at = {-1e6F, 3e5F, 1e4F};
       }},
      {"far from the origin", [](auto& at, size_t) { at[0] += 2000; }},
      {"a line", [](auto& at, size_t i) {
         at = {1e-6F * static_cast<float>(i * i), 0, 0};
       }}};
  for (const auto& [name, change] : changes) {
    std::vector<Star> stars = stars_of(GalaxyModel::cube, count);
    for (size_t i = 0; i < count; ++i) change(stars[i].motion.position, i);
    dynamic_cast<Galaxy&>(rig.simulation).place(stars);
    const double stated = rig.reading("force_error");
    const double found = percentile_99(force_errors(rig, stars));
    // Along a line the pulls from both sides nearly cancel, so any error is a larger share.
    EXPECT_LT(found, name == std::string("a line") ? 0.1 : 0.005) << name;
    EXPECT_NEAR(stated, found, 0.3 * found + 2e-5) << name;
  }

  std::vector<Star> heap(count, {{{1, 2, 3}, {}}, 1.0F / count});
  dynamic_cast<Galaxy&>(rig.simulation).place(heap);
  rig.step();
  EXPECT_EQ(rig.particles(), std::vector(count, heap[0].motion));
}

TEST_P(Tree, IsTheSameAtEveryLocalSize) {
  Rig rig(tree_of(shaped(9001, 0.6), "collision"));
  rig.step(3);
  const std::vector<Particle> first = rig.particles();
  for (const KernelWork& kernel : rig.simulation.kernels(true)) {
    if (kernel.tunable) rig.set_local_size(kernel.name, 48);
  }
  rig.refill(9001, 48);
  rig.step(3);
  EXPECT_TRUE(rig.particles() == first);
}

TEST(Trees, EachModelStartsUnderItsErrorAndAWiderAngleCostsMore) {
  for (const std::string_view name : galaxy_model_names) {
    Rig rig(tree_of({.particles = 6007, .items = 16}, name.data()));
    const double usual = rig.reading("force_error");
    EXPECT_LT(usual, 0.005) << name;
    rig.simulation.parameters[rig.simulation.scene().parameter_index("opening_angle")] = 1;
    EXPECT_GT(rig.reading("force_error"), 2 * usual) << name;
  }
}

TEST(Trees, APlummerSphereKeepsItsEnergy) {
  Rig rig(tree_of({.particles = 1500, .items = 16}, "plummer"));
  const double start = Cluster(rig.simulation).energy();
  rig.step(1000);
  const double energy = Cluster(rig.simulation).energy();
  fmt::print("energy drift over 1,000 steps: {:.5f}%\n", 100 * (energy - start) / -start);
  EXPECT_NEAR(energy, start, 0.005 * -start);
  EXPECT_NEAR(rig.reading("energy"), energy, 2e-5);
}

TEST(Trees, OnlyTheLiveWindowTakesOneUnasked) {
  const Scene& galaxy = scene_named("galaxy");
  const DeviceFacts cpu;
  EXPECT_EQ(resolve_particles(galaxy, {}, cpu), 5 * kibi);
  Settings live{.is_live = true};
  EXPECT_EQ(resolve_particles(galaxy, live, cpu), 32 * kibi);
  live.preset = "cluster";
  EXPECT_EQ(resolve_particles(galaxy, live, cpu), 8 * kibi);
  live.choices = {{"variant", "fast"}};
  EXPECT_EQ(resolve_particles(galaxy, live, cpu), 5 * kibi);
}

}  // namespace
}  // namespace embers::test
