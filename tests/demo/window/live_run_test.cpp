// Findings as the running scene changes, with the demo inside the test's own process.
#include "demo/window/demo.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class LiveFindings : public testing::Test {
 protected:
  void open(Settings settings) {
    settings.size = {160, 90};
    demo_.emplace(settings, DemoOptions{.headless = true, .live = false});
    run().investigator().measured.ceilings = {.copy_gb_s = 10, .gflops = 100, .launch_us = 0.01};
  }

  void frames(int count) {
    for (; count > 0; --count) demo_->frame();
    run().settle();
  }

  void diagnose() {
    for (int frame = 0; frame < 8; ++frame) demo_->frame();
    run().start(Investigator::Task::diagnosis);
    while (run().investigator().busy()) demo_->frame();
    run().refresh();
    ASSERT_FALSE(run().measured().evidence.empty());
    ASSERT_TRUE(run().measured().remedies);
  }

  void change(const char* key, const char* value) {
    Settings settings = run().settings();
    find_field(key).parse(settings, value);
    run().apply(settings);
  }

  LiveRun& run() { return demo_->run(); }

  std::optional<Demo> demo_;
};

TEST_F(LiveFindings, OfAPausedSceneAreAboutTheKernelsThatStillRun) {
  open({.scene = "galaxy", .particles = 1000});
  diagnose();
  EXPECT_EQ(run().measured().evidence.front().kernel, "gravity");
  demo_->controls().paused = true;
  demo_->frame();
  EXPECT_TRUE(run().measured().evidence.empty());
  diagnose();
  EXPECT_EQ(run().measured().evidence.front().kernel, "plot");
  EXPECT_FALSE(has(run().measured().verdict.text(), "gravity"));
}

TEST_F(LiveFindings, GoWithEachChangeToTheWorkAndStayThroughOneOfLooks) {
  open({.scene = "flow", .particles = 1000, .parameters = {{"lifetime", 60}}});
  Measurements& measured = run().investigator().measured;
  const auto outlive = [&](const char* key, const char* value) {
    measured.evidence = {{"step"}};
    measured.remedies.emplace();
    change(key, value);
    EXPECT_EQ(measured.evidence.empty(), !measured.remedies) << key;
    return !measured.evidence.empty();
  };
  EXPECT_FALSE(outlive("wells", "1,2,3,1"));
  EXPECT_FALSE(outlive("camera", "10,10,5,0,0,0"));
  EXPECT_FALSE(outlive("local_size", "emit=16"));
  EXPECT_FALSE(outlive("interop", "copy"));
  EXPECT_TRUE(outlive("glow", "2"));
  EXPECT_TRUE(outlive("ui", "overlay"));
}

TEST_F(LiveFindings, AnExperimentEndsBeforeTheStateIsLaidOutAnew) {
  open({.particles = 1000});
  const std::weak_ptr<ParticleState> old_state = run().simulation().state;
  run().start(Investigator::Task::sweep);
  demo_->frame();
  ASSERT_TRUE(run().investigator().busy());
  change("state", "compact");
  EXPECT_FALSE(run().investigator().busy());
  EXPECT_TRUE(old_state.expired());
}

TEST_F(LiveFindings, AComparisonNamesAllThatLoadedSettingsChanged) {
  open({.particles = 1000, .local_size = 256});
  frames(8);
  Settings loaded = run().settings();
  std::tie(loaded.local_size, loaded.build) = std::pair(size_t{64}, Build::debug);
  run().apply(loaded);
  EXPECT_EQ(run().history().last_experiment()->label(),
            "local size 256 to 64, build release to debug");
}

TEST_F(LiveFindings, OpeningATabIsMarked) {
  open({.particles = 1000});
  frames(8);
  change("tab", "limits");
  EXPECT_EQ(run().history().marks().back().label(), "tab none to limits");
  EXPECT_EQ(run().history().summary()[Timing::work].count, 0U);
}

TEST_F(LiveFindings, ASaveThatLosesTheParticlesIsNoGain) {
  const auto file_with = [](const std::string& statements) {
    return std::make_shared<KernelFile>(kernel_file_of("mine.cl", edited_kernel(statements)));
  };
  Settings settings{.particles = 1000};
  settings.kernel = file_with(busy_loop("300"));
  open(settings);
  frames(12);
  settings = run().settings();
  settings.kernel = file_with("p.x = NAN; return p;");
  run().apply(settings);
  frames(12);
  const Mark& mark = *run().history().last_experiment();
  EXPECT_EQ(mark.effect_on(Timing::main_kernel).kind, Effect::Kind::none);
  EXPECT_EQ(mark.effect_on(Timing::main_kernel).words, "not comparable");
  EXPECT_TRUE(has(mark.flaw_after, "NaN"));
}

TEST_F(LiveFindings, AnyKernelTakesALocalSizeAndIsTheSubjectOfItsComparison) {
  open({.particles = 1000});
  frames(8);
  change("local_size", "compose=64");
  frames(8);
  EXPECT_EQ(std::ranges::find(run().status().kernels, "compose", &KernelWork::name)->local_size,
            64U);
  EXPECT_EQ(run().history().last_experiment()->kernel_name, "compose");
}

TEST_F(LiveFindings, AComparisonOfPresetsNamesBoth) {
  open({.particles = 1000});
  frames(8);
  change("preset", "geyser");
  EXPECT_EQ(run().history().last_experiment()->label(), "preset crown to geyser");
}

TEST_F(LiveFindings, APauseHoldsTheGraph) {
  open({.particles = 1000});
  frames(8);
  demo_->controls().paused = true;
  frames(1);
  const uint64_t last = run().shown_history().frames().back().sample.number;
  frames(8);
  EXPECT_EQ(run().shown_history().frames().back().sample.number, last);
  demo_->controls().paused = false;
  frames(3);
  EXPECT_GT(run().shown_history().frames().back().sample.number, last + 8);
}

}  // namespace
}  // namespace embers::test
