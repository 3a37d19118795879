#include "demo/status/scene_clock.hpp"

#include <gtest/gtest.h>

#include <random>

#include "demo/status/history.hpp"

namespace embers::test {
namespace {

TEST(SceneClock, ShowsTheTrueTimeInEachFrameAtAnyRate) {
  std::minstd_rand random;
  std::uniform_real_distribution<double> jitter(0.8, 1.2);
  for (const double fps : {1.0, 7.0, 30.0, 59.94, 60.0, 75.0, 144.0, 1000.0}) {
    SceneClock clock;
    double seconds = 0;
    double steps = 0;
    while (seconds < 10) {
      const double passed = jitter(random) / fps;
      const Stride stride = clock.advance(passed, 1);
      seconds += passed;
      steps += stride.steps;
      ASSERT_NEAR(steps + stride.lead_steps, 60 * seconds, 1e-4) << fps;
    }
    EXPECT_GT(clock.kept_share(), 0.97);
  }
}

TEST(SceneClock, KeepsOneStepAFrameThroughJitterAt60) {
  SceneClock clock;
  for (int frame = 0; frame < 600; ++frame)
    ASSERT_EQ(clock.advance(frame % 2 == 0 ? 0.7 / 60 : 1.3 / 60, 1).steps, 1U);
}

TEST(SceneClock, OwnsUpToStepsThatAreTooSlowAndDoesNotRaceAfterThem) {
  SceneClock clock;
  for (int frame = 0; frame < 100; ++frame) ASSERT_EQ(clock.advance(0.1, 90).steps, 1U);
  EXPECT_NEAR(clock.kept_share(), 1.0 / 6, 0.01);
  EXPECT_LE(clock.advance(1.0 / 60, 0.1).steps, 32U);
}

TEST(SceneClock, FramesBetweenStepsCountForTheRateAlone) {
  History history;
  for (uint64_t number = 0; number < 90; ++number) {
    FrameSample sample{.number = number, .between_steps = number % 3 != 0};
    sample.ms[Timing::main_kernel] = sample.between_steps ? 1 : 4;
    sample.close(sample.between_steps ? 5 : 8);
    history.add(sample);
  }
  history.refresh();
  EXPECT_EQ(history.summary()[Timing::main_kernel].min, 4);
  EXPECT_NEAR(history.summary()[Timing::frame].mean, 6, 0.1);
}

}  // namespace
}  // namespace embers::test
