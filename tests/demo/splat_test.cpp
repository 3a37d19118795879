#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "demo/scenes/reference.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

struct Method {
  std::string name;
  RigSpec spec;
};

class Splat : public testing::TestWithParam<Method> {};
INSTANTIATE_TEST_SUITE_P(
    Methods, Splat,
    testing::Values(
        Method{"direct", {.output = OutputStage::atomics}},
        Method{"narrow_atomics", {.output = OutputStage::atomics, .wide_atomics = false}},
        Method{"tiled",
               {.output = OutputStage::atomics, .local_size = 256, .items = 32, .tile_side = 89}},
        Method{"small_tile",
               {.output = OutputStage::atomics, .local_size = 19, .items = 9, .tile_side = 15}},
        Method{"bands", {.output = OutputStage::bands, .local_size = 100}}),
    [](const auto& test) { return test.param.name; });

// What each pixel must hold. Float rounding may put a particle on either side of a pixel's edge.
struct Expected {
  uint32_t certain = 0;
  uint32_t on_an_edge = 0;
  double heat = 0;
};

TEST_P(Splat, EachPixelHoldsItsParticlesAndTheirHeat) {
  constexpr Size picture{321, 179};
  constexpr double edge = 2e-3;
  RigSpec spec = GetParam().spec;
  spec.particles = 50'021;
  spec.chunk_limit = 20'000;
  spec.picture = picture;
  Rig rig(spec);
  for (const CameraPose& pose :
       {scene_named("fountain").camera, CameraPose{70, -10, 3, {0.5, 2, 0}}}) {
    rig.look_from(pose);
    rig.step(2);
    std::vector<Expected> expected(picture.pixels());
    uint64_t surely_on_screen = 0;
    uint64_t on_the_border = 0;
    const auto particles = rig.particles();
    for (uint64_t i = 0; i < particles.size(); ++i) {
      const Body body = body_of(particles[i]);
      const auto at = reference_pixel(pose, picture, body.position);
      if (!at) continue;
      std::vector<Expected*> corners;
      for (const glm::dvec2 corner :
           {*at - edge, *at + edge, *at + glm::dvec2(edge, -edge), *at - glm::dvec2(edge, -edge)}) {
        if (corner.x < 0 || corner.y < 0 || corner.x >= picture.width || corner.y >= picture.height)
          continue;
        corners.push_back(&expected[static_cast<size_t>(corner.y) * picture.width +
                                    static_cast<size_t>(corner.x)]);
      }
      if (corners.empty()) continue;
      ++(corners.size() == 4 ? surely_on_screen : on_the_border);
      if (corners.size() == 4 && corners[0] == corners[1]) {
        ++corners[0]->certain;
        corners[0]->heat += 255 * reference_heat(rig.simulation, i, body);
      } else {
        for (Expected* pixel : corners) ++pixel->on_an_edge;
      }
    }

    uint64_t total = 0;
    const auto pixels = rig.pixels();
    for (size_t i = 0; i < pixels.size(); ++i) {
      total += pixels[i].count;
      ASSERT_GE(pixels[i].count, expected[i].certain) << "pixel " << i;
      ASSERT_LE(pixels[i].count, expected[i].certain + expected[i].on_an_edge) << "pixel " << i;
      if (expected[i].on_an_edge == 0) {
        ASSERT_NEAR(pixels[i].heat, expected[i].heat, 0.51 * pixels[i].count) << "pixel " << i;
      }
    }
    ASSERT_GT(surely_on_screen, 3000U);
    ASSERT_LT(on_the_border, 3U);
    EXPECT_GE(total, surely_on_screen);
    EXPECT_LE(total, surely_on_screen + on_the_border);
  }
}

Pixel all_on_one_pixel(RigSpec spec, uint64_t particles) {
  spec.particles = particles;
  spec.picture = {9, 9};
  spec.scene_source = scene_of("p.y = 3.2f");
  Rig rig(spec);
  rig.step();
  const auto pixels = rig.pixels();
  EXPECT_EQ(std::ranges::count(pixels, 0U, &Pixel::count), 80);
  return pixels[40];
}

TEST_P(Splat, APixelIsExactUpToTheCeiling) {
  const Pixel pixel = all_on_one_pixel(GetParam().spec, pixel_ceiling);
  EXPECT_EQ(pixel.count, pixel_ceiling);
  EXPECT_EQ(pixel.heat, 255 * pixel_ceiling);
}

TEST_P(Splat, APixelSaturatesAndNeverWraps) {
  const Pixel pixel = all_on_one_pixel(GetParam().spec, 18'000'000);  // whose heat would pass 2^32
  EXPECT_GE(pixel.count, pixel_ceiling);
  EXPECT_LT(pixel.count, pixel_ceiling + 4096);
  EXPECT_EQ(pixel.heat, uint64_t{255} * pixel.count);
}

}  // namespace
}  // namespace embers::test
