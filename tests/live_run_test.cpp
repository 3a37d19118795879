// Findings as the running scene changes, with the demo inside the test's own process.
#include "demo/demo.hpp"
#include "interop/paths.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class LiveFindings : public testing::Test {
 protected:
  void open(Settings settings) {
    settings.size = {160, 90};
    demo_.emplace(settings, DemoOptions{.headless = true, .live = false});
    run().investigator().findings.ceilings = {.copy_gb_s = 10, .gflops = 100, .launch_us = 0.01};
  }

  void diagnose() {
    for (int frame = 0; frame < 8; ++frame) demo_->frame();
    run().start(Investigator::Task::diagnosis);
    while (run().investigator().busy()) demo_->frame();
    run().refresh();
    ASSERT_FALSE(run().findings().evidence.empty());
    ASSERT_TRUE(run().findings().remedies);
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
  EXPECT_EQ(run().findings().evidence.front().kernel, "gravity");
  demo_->controls().paused = true;
  demo_->frame();
  EXPECT_TRUE(run().findings().evidence.empty());
  diagnose();
  EXPECT_EQ(run().findings().evidence.front().kernel, "plot");
  EXPECT_FALSE(has(run().findings().verdict.text(), "gravity"));
}

TEST_F(LiveFindings, GoWithEachChangeToTheWorkAndStayThroughOneOfLooks) {
  open({.scene = "flow", .particles = 1000, .parameters = {{"lifetime", 60}}});
  Findings& findings = run().investigator().findings;
  const auto outlive = [&](const char* key, const char* value) {
    findings.evidence = {{"step"}};
    findings.remedies.emplace();
    change(key, value);
    EXPECT_EQ(findings.evidence.empty(), !findings.remedies) << key;
    return !findings.evidence.empty();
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

class SharedMemory : public testing::TestWithParam<Interop> {};
INSTANTIATE_TEST_SUITE_P(Paths, SharedMemory, testing::Values(Interop::external, Interop::mapped),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST_P(SharedMemory, OutlastsTheKernelThatWritesIt) {
  const auto surface = open_surface(SurfaceKind::offscreen, {16, 16});
  const ClContext context(list_devices().at(0));
  if (PathTrials trials(context.device, true); !trials.works(GetParam()))
    GTEST_SKIP() << trials.statuses().at(path_index(GetParam())).reason;
  auto buffers = path_of(GetParam()).share(context, {256});
  const Program program =
      build_program(context,
                    "__kernel void slow(__global float* out) { float w = *out; for (int n = 0; n < "
                    "30000000; ++n) w = w * w * 0.01f + 0.5f; *out = w; }");
  buffers->acquire();
  const Enqueued work = context.launch(make_kernel(program.handle, "slow", buffers->cl()[0]), 1, 1);
  buffers->enqueue_release();
  buffers.reset();
  EXPECT_EQ(work.event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
}

}  // namespace
}  // namespace embers::test
