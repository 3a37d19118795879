// Shadows against the exponential law, and blur against the thin lens.
#include "demo/scenes/optics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "demo/render/camera.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

struct Splatting {
  OutputStage output;
  uint32_t tile_side;
  bool on_cpu;
  const char* name;
};

class Optics : public testing::TestWithParam<Splatting> {
 protected:
  static RigSpec spec_of(uint64_t particles, const std::string& source, const Settings& settings) {
    const Splatting& stage = GetParam();
    return {.particles = particles,
            .output = stage.output,
            .items = stage.tile_side > 0 ? 8U : 1U,
            .tile_side = stage.tile_side,
            .picture = {160, 120},
            .scene_source = source,
            .settings = settings,
            .as_on_cpu = stage.on_cpu};
  }
};

double light_in(Rig& rig) {
  rig.input.moving = false;
  rig.step();
  const std::vector<Pixel> pixels = rig.pixels();
  return std::accumulate(pixels.begin(), pixels.end(), 0.0,
                         [](double sum, Pixel pixel) { return sum + pixel.count; }) /
         full_weight(rig.simulation.spec);
}

// Most of the particles are a slab of 6 by 1 by 6 metres. The first two sevenths lie in a small
// cube three metres under it. With a dusty share under 1, those cast no shadow.
constexpr uint64_t probes = 30'000;
const char* const slab_over_probes = R"(
  p.x = next_random(&birth.random) - 0.5f;
  p.y = next_random(&birth.random) + 2.0f;
  p.z = next_random(&birth.random) - 0.5f;
  if (scene.index >= scene.count * 2 / 7) { p.x *= 6.0f; p.z *= 6.0f; p.y += 3.0f; })";

TEST_P(Optics, ASlabDimsTheSunAndTheViewByTheExponentialLaw) {
  Rig rig(spec_of(probes * 7 / 2, scene_of(slab_over_probes), {.point_size = 1, .shadow = 1}));
  Simulation& run = rig.simulation;
  run.style.dusty_share = 0.9999F;
  const std::vector<Particle> all = rig.particles();
  const std::vector<Particle> gone(probes, {{0, 1e6F, 0}, {}});
  const auto share_of_probes = [&] {
    run.write(0, all);
    const double with = light_in(rig);
    run.write(0, gone);
    return (with - light_in(rig)) / probes;
  };
  const double half_side = 0.45 * run.home.distance;
  for (const double depth : {0.4, 1.0, 2.5}) {
    SCOPED_TRACE(depth);
    run.effects.shadow = depth * 6 * 6 * 7 / 5 / (half_side * half_side);
    const double let_through = std::exp(-depth);

    rig.look_from({0, 0, 18, {0, 2.5, 0}});
    run.effects.sun = {0, 90};
    EXPECT_NEAR(share_of_probes(), shade_light + (1 - shade_light) * let_through, 0.02);
    run.effects.sun = {90, 0};
    EXPECT_NEAR(share_of_probes(), 1, 0.001) << "nothing is in the way";
    rig.look_from({0, 89, 18, {0, 2.5, 0}});
    EXPECT_NEAR(share_of_probes(), let_through, 0.02) << "seen through the slab";
  }
}

TEST_P(Optics, APointIsBlurredEvenlyOverItsCircle) {
  constexpr uint64_t count = 40'000;
  constexpr double distance = 10;
  constexpr double aperture = 8;
  Rig rig(spec_of(count, scene_of(""), {.aperture = aperture}));
  rig.look_from({0, 0, distance, {}});
  for (const double focus : {0.4, 1.0, 4.0}) {
    SCOPED_TRACE(focus);
    rig.simulation.effects.focus = focus;
    const double lens_radius = aperture * distance / 100;
    const double radius =
        lens_radius * rig.input.focal_pixels * std::abs(1 / (focus * distance) - 1 / distance);
    EXPECT_EQ(light_in(rig), count);
    const std::vector<Pixel> pixels = rig.pixels();
    double inner = 0;
    double upper_right = 0;
    double squares = 0;
    for (int i = 0; i < 160 * 120; ++i) {
      const auto [row, column] = std::div(i, 160);
      const double off = std::hypot(column - 79.5, row - 59.5);
      const double share = pixels[i].count / static_cast<double>(count);
      ASSERT_TRUE(share == 0 || off < radius + 0.71) << off;
      inner += off < radius / 2 ? share : 0;
      upper_right += column >= 80 && row >= 60 ? share : 0;
      squares += off * off * share;
    }
    if (radius == 0) continue;
    EXPECT_NEAR(std::sqrt(2 * squares), radius, 0.02 * radius);
    EXPECT_NEAR(inner, 0.25, 0.03);
    EXPECT_NEAR(upper_right, 0.25, 0.01);
  }
  rig.simulation.write(0, std::vector<Particle>(count, {{0, 0, 4}, {}}));
  EXPECT_NEAR(focus_at(rig.simulation, rig.input, {81, 59}).value_or(0), 0.6, 1e-4);
  EXPECT_FALSE(focus_at(rig.simulation, rig.input, {20, 20}));
}

INSTANTIATE_TEST_SUITE_P(Each, Optics,
                         testing::Values(Splatting{OutputStage::bands, 0, true, "bands"},
                                         Splatting{OutputStage::atomics, 0, false, "atomics"},
                                         Splatting{OutputStage::atomics, 15, false, "tiles"}),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace embers::test
