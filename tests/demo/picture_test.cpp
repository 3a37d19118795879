// Frames, checked by their pixels.
#include <fmt/format.h>

#include "base/files/output_file.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class Pictures : public ProgramTest {
 protected:
  Picture shot(const std::string& arguments) const {
    headless("--ui none --screenshot shot.png " + arguments);
    return read_png(file("shot.png"));
  }
};

TEST_F(Pictures, TheFirstFrameShowsAFountainInFullFlow) {
  const Picture picture = shot("--frames 0 --particles 200k");
  ASSERT_EQ(picture.size, (Size{480, 270}));
  EXPECT_GT(mean_brightness(picture, {232, 160, 248, 180}), 130) << "the nozzle";
  EXPECT_GT(mean_brightness(picture, {215, 20, 265, 50}), 40) << "the top of the plume";
  EXPECT_GT(mean_brightness(picture, {150, 205, 180, 230}), 35) << "the floor";
  EXPECT_LT(mean_brightness(picture, {0, 0, 60, 60}), 15) << "the night";

  const auto red_over_blue = [&](int x, int y) {
    int sum = 0;
    for (int i = 0; i < 20; ++i)
      sum += picture.rgb[3 * (y * 480 + x + i)] - picture.rgb[3 * (y * 480 + x + i) + 2];
    return sum / 20;
  };
  EXPECT_GT(red_over_blue(230, 140), 60) << "young particles are hot";
  EXPECT_LT(red_over_blue(230, 245), 10) << "old ones are cold";
}

TEST_F(Pictures, TheSunLightsOneSideAndThrowsAShadowToTheOther) {
  const std::string dust = "--preset dust --particles 100k --camera 0,30,30,0,2,0 --sun ";
  const Picture from_left = shot(dust + "-90,35");
  const Picture from_right = shot(dust + "90,35");
  const auto left_over_right = [&](Rect part) {
    return mean_brightness(from_left, part) / mean_brightness(from_right, part);
  };
  EXPECT_GT(left_over_right({165, 125, 195, 160}), 1.3) << "the dust's left side";
  EXPECT_LT(left_over_right({285, 125, 315, 160}), 0.77) << "its right side";
  EXPECT_LT(left_over_right({345, 145, 365, 165}), 0.77) << "the floor on the right";
  EXPECT_GT(left_over_right({115, 145, 135, 165}), 1.3) << "the floor on the left";
  expect_refused({{"--shadow 1 --renderer points", "no shadow"},
                  {"--aperture 1 --scene fluid", "shadow or aperture"},
                  {"--preset dust --renderer points", "the preset dust has shadows"},
                  {"--sun 30", "is not YAW,PITCH"}},
                 "--headless --frames 1 ");
}

TEST_F(Pictures, AScreenshotOfAnotherSizeIsTheSameSceneWithLessGrain) {
  const std::string scene = "--particles 100k --streaks 0 --denoise off ";
  const Picture plain = shot(scene + "--size 640x360");
  const Picture refined = shot(scene + "--size 320x180 --screenshot-size 640x360");
  ASSERT_EQ(refined.size, plain.size);
  EXPECT_LT(mean_difference(refined, plain), 8);
  const auto grain = [](const Picture& picture) {
    double sum = 0;
    for (size_t i = 3; i < picture.rgb.size(); ++i)
      sum += std::abs(picture.rgb[i] - picture.rgb[i - 3]);
    return sum;
  };
  EXPECT_LT(grain(refined), 0.6 * grain(plain));
  const std::string moving = "--particles 100k --streaks 0 --frames 20 --size 640x360";
  EXPECT_LT(grain(shot(moving + " --screenshot-size 640x360")), grain(shot(moving)));
  EXPECT_EQ(
      headless(
          scene +
          "--size 320x180 --screenshot-size 640x360 --screenshot shot.png --ui none")["coverage"],
      headless(scene + "--size 320x180 --ui none")["coverage"]);
  expect_refused({{"--trails 1", "trails exist only at the window's size"}},
                 "--headless --frames 1 --screenshot-size 64x64 --screenshot other.png ");
}

TEST_F(Pictures, SplatMatchesPoints) {
  for (const char* view : {"", "--camera 100,40,4,0,1,0 --size 333x201"}) {
    const double error = mean_difference(
        shot(fmt::format("--particles 300k --renderer points {}", view)),
        shot(fmt::format("--particles 300k --renderer splat --denoise off {}", view)));
    EXPECT_LT(error, 0.5) << view;
    std::printf("mean error %.3f of 255\n", error);
  }
  EXPECT_GT(mean_difference(shot("--particles 300k"), shot("--particles 300k --frames 40")), 1);
}

TEST_F(Pictures, DenoisingComesNearerToManyMoreParticles) {
  const std::string still = "--streaks 0 --set sway=0 ";
  const Picture many = shot(still + "--denoise off --frames 1 --particles 2Mi");
  const auto error_of = [&](const std::string& flags) {
    return mean_difference(shot(still + "--particles 36k " + flags), many);
  };
  const double grain = error_of("--frames 20 --denoise off");
  EXPECT_LT(error_of("--frames 1"), 0.6 * grain) << "by the pixels around";
  EXPECT_LT(error_of("--frames 20"), 0.45 * grain) << "and by the last pictures";
  EXPECT_LT(mean_difference(shot(still + "--frames 1 --particles 2Mi"), many), 0.1 * grain)
      << "it leaves a full picture much as it is";
}

TEST_F(Pictures, DenoisingLeavesNoGhost) {
  write_file(file("jump.cl"), R"(// @floor off
// @camera 0,0,3,0,0,0
// @glow 0
Particle spawn(Birth birth, Parameters scene) { return particle_of((float3)(0), (float3)(0)); }
Particle advance(Particle p, Parameters scene, Mouse mouse) {
  p.x = scene.time < 0.1f ? 0 : 50;
  return p;
}
float heat(Particle p, float age, Parameters scene) { return 0.5f; }
)");
  const auto centre_after = [&](int frames) {
    return mean_brightness(
        shot(fmt::format("--kernel jump.cl --particles 8Ki --streaks 0 --frames {}", frames)),
        {238, 133, 242, 137});
  };
  EXPECT_GT(centre_after(8), 60);
  EXPECT_LT(centre_after(55), 12);
  EXPECT_EQ(mean_difference(shot("--particles 12"), shot("--particles 12 --denoise off")), 0)
      << "a few particles are no grain";
}

// On a CPU, splat draws them with a kernel. OpenGL draws those of points.
TEST_F(Pictures, BothRenderersDrawTheSameStreaks) {
  for (const char* view : {"", "--camera 100,40,4,0,1,0 --size 333x201"}) {
    const auto by = [&](const char* renderer, int streaks) {
      return shot(fmt::format("--particles 700 --denoise off --renderer {} --streaks {} {}",
                              renderer, streaks, view));
    };
    const Picture points = by("points", 2);
    const Picture splat = by("splat", 2);
    const Picture bare_points = by("points", 0);
    const Picture bare_splat = by("splat", 0);
    const auto added = [](const Picture& with, const Picture& without, size_t i) {
      return with.rgb[i] - without.rgb[i];
    };
    int light = 0;
    int error = 0;
    for (size_t i = 0; i < points.rgb.size(); ++i) {
      light += added(points, bare_points, i);
      error += std::abs(added(points, bare_points, i) - added(splat, bare_splat, i));
    }
    EXPECT_GT(light, 50'000) << view;
    EXPECT_LT(error, light / 10) << view;
  }
}

// Splat leaves the columns behind the panel unpainted.
TEST_F(Pictures, TheSceneReachesThePanel) {
  const std::string close_up =
      "--particles 300k --camera 100,40,4,0,1,0 --size 800x450 --ui panel --denoise off";
  const Picture splat = shot(close_up + " --renderer splat");
  const Picture points = shot(close_up + " --renderer points");
  // The panel is 230 pixels wide, and a kernel's block 8.
  for (int column = 230; column < 246; ++column) {
    const Rect strip{column, 0, column + 1, 450};
    EXPECT_NEAR(mean_brightness(splat, strip), mean_brightness(points, strip), 1) << column;
  }
}

TEST_F(Pictures, EveryPathDrawsTheSame) {
  for (const char* renderer : {"points", "splat"}) {
    const auto by = [&](const char* path) {
      return shot(fmt::format("--renderer {} --interop {}", renderer, path));
    };
    const Picture copied = by("copy");
    EXPECT_LT(mean_difference(copied, by("mapped")), 0.01) << renderer;
    EXPECT_LT(mean_difference(copied, by("auto")), 0.01) << renderer;
  }
}

TEST_F(Pictures, ExposureHoldsAsTheCountChanges) {
  const auto brightness = [&](const std::string& arguments) {
    return mean_brightness(shot("--frames 0 " + arguments), {130, 0, 350, 270});
  };
  const double few = brightness("--particles 64Ki");
  EXPECT_NEAR(brightness("--particles 2Mi") / few, 1, 0.2);
  EXPECT_GT(brightness("--particles 64Ki --exposure 2") / few, 1.3);
  EXPECT_LT(brightness("--particles 64Ki --glow 0") / few, 0.95);
}

TEST_F(Pictures, TheGlowOfAPointIsRound) {
  write_file(file("dot.cl"), R"(// @floor off
// @camera 0,0,3,0,0,0
Particle spawn(Birth birth, Parameters scene) { return particle_of((float3)(0), (float3)(0)); }
Particle advance(Particle p, Parameters scene, Mouse mouse) { return p; }
float heat(Particle p, float age, Parameters scene) { return 0.5f; }
)");
  for (const char* renderer : {"points", "splat"}) {
    const Picture picture =
        shot(fmt::format("--kernel dot.cl --size 520x520 --particles 4Ki --glow 4 --streaks 0 "
                         "--frames 1 --renderer {}",
                         renderer));
    const auto around = [&](int x, int y) {
      double sum = 0;
      for (int turn = 0; turn < 4; ++turn, x = -std::exchange(y, x))
        sum += mean_brightness(picture, {258 + x, 258 + y, 262 + x, 262 + y}) / 4;
      return sum;
    };
    EXPECT_GT(around(42, 0), around(240, 0) + 10) << renderer;
    for (const int step : {6, 10, 14})  // the diagonal of 5 steps is 7
      EXPECT_NEAR(around(5 * step, 5 * step) / around(7 * step, 0), 1, 0.08) << renderer << step;
  }
}

TEST_F(Pictures, ThePanelAndOverlayAreInTheShot) {
  for (const char* ui : {"panel", "overlay"}) {
    const Picture picture = shot(fmt::format("--size 1280x720 --ui {}", ui));
    int text_pixels = 0;
    for (int y = 0; y < 120; ++y) {
      for (int x = 0; x < 380; ++x)
        text_pixels += mean_brightness(picture, {x, y, x + 1, y + 1}) > 150 ? 1 : 0;
    }
    EXPECT_GT(text_pixels, 800) << ui;
    EXPECT_LT(text_pixels, 12'000) << ui;
  }
}

TEST_F(Pictures, TheSmallestSizeWorks) {
  EXPECT_EQ(shot("--size 1x1 --ui panel --particles 1").size, (Size{1, 1}));
}

}  // namespace
}  // namespace embers::test
