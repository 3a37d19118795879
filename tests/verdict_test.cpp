// The rules of the verdict and the warnings, on samples recorded from real runs with planted
// causes.
#include "diagnose/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

#include "core/kernel_file.hpp"
#include "diagnose/warnings.hpp"
#include "report/markdown.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

Stats stats_from(const Json& recorded) {
  return {.count = 55,
          .median = recorded.at(1),
          .median_low = recorded.at(0),
          .median_high = recorded.at(2)};
}

template <class Enum>
Enum named(const Json& name) {
  const auto names = names_of(Enum{});
  return static_cast<Enum>(std::ranges::find(names, name.get<std::string>()) - names.begin());
}

// tests/fixtures/recorded-runs.json holds the parts of some reports that the rules look at.
struct Recorded {
  explicit Recorded(const std::string& name) {
    const Json run = Json::parse(read_text(FIXTURES "/recorded-runs.json")).at(name);
    const Json& resolved = run.at("resolved");
    status.devices = {{.type = named<DeviceType>(run.at("type"))}};
    status.resolved = {resolved.at("particles"),
                       resolved.at("local_size"),
                       resolved.at("items_per_work_item"),
                       named<StateLayout>(resolved.at("state")),
                       named<Build>(resolved.at("build")),
                       named<Interop>(resolved.at("interop")),
                       named<Renderer>(resolved.at("renderer"))};
    status.most_particles = 1 << 30;
    if (run.at("users_kernel") == true) settings.kernel = std::make_shared<KernelFile>();
    for (const TimingInfo& timing : timing_table) {
      summary[timing.id] = {.count = 55,
                            .median = run.at("medians").value(std::string(timing.key), 0.0)};
      if (timing.id >= Timing::step && summary[timing.id].median > 0)
        status.kernels.push_back({{}, timing.id});
    }
    findings.ceilings = {.copy_gb_s = 1, .gflops = 1, .launch_us = run.at("launch_us")};
    Evidence& evidence =
        findings.evidence.emplace(Evidence{.kernel = "step",
                                           .local_size = {status.resolved.local_size},
                                           .preferred_multiple = run.at("preferred_multiple"),
                                           .rival_size = {run.at("rival_local_size")}});
    for (const Experiment& experiment : experiments) {
      if (const std::string key(experiment.key); run.at("evidence").contains(key))
        evidence.*experiment.ms = stats_from(run["evidence"][key]);
    }
  }

  Verdict verdict() const { return judge_frame(settings, status, summary, findings); }

  Settings settings;
  Status status;
  Summary summary;
  Findings findings;
};

TEST(Verdicts, NameEachPlantedCause) {
  struct Expected {
    const char* run;
    const char* bound;
    const char* words;
    const char* setting;
  };
  const std::vector<Expected> cases{
      {"h100 --local-size 1", "launch", "Local size 1 fills 1 of the 32 lanes", "local_size"},
      {"h100 --local-size 16", nullptr, "Local size 16 fills 16 of the 32 lanes", "local_size"},
      {"h100 --build debug", "compute", "times slower than release, measured", "build"},
      {"h100 --kernel loop.cl", "compute", "bound by arithmetic", "build_options"},
      {"h100 --particles 256", "launch", "too little work", "particles"},
      {"h100 --particles 1Gi", "memory", "is bound by memory", nullptr},
      {"h100 --particles 16Mi --renderer points", "draw", "drawing the points", "renderer"},
      {"h100 --particles 16Mi --renderer points --interop copy", "draw", "then the copy to OpenGL",
       "renderer"},
      {"pocl --local-size 1", nullptr, "Local size 1 fills 1 of the 8 lanes", "local_size"},
      {"pocl --build debug", "compute", "times slower than release, measured", "build"},
      {"pocl --kernel loop.cl", "compute", "bound by arithmetic", "build_options"},
      {"pocl --particles 256", "launch", "too little work", "particles"},
      {"pocl --particles 1Mi --renderer points --interop copy", "draw", "drawing the points",
       "renderer"}};
  for (const Expected& expected : cases) {
    SCOPED_TRACE(expected.run);
    const Verdict verdict = Recorded(expected.run).verdict();
    EXPECT_TRUE(expected.bound == nullptr || name_of(verdict.bound) == expected.bound)
        << verdict.text();
    EXPECT_TRUE(has(verdict.text(), expected.words));
    EXPECT_TRUE(expected.setting == nullptr || verdict.advice.key == expected.setting)
        << verdict.text();
  }
}

TEST(Verdicts, BlameNoLocalSizeOrBuildInAHealthyRun) {
  const Verdict verdict = Recorded("h100").verdict();
  EXPECT_EQ(verdict.kernel, Bound::atomics);
  EXPECT_FALSE(has(verdict.text(), "ocal size"));
  EXPECT_FALSE(has(verdict.text(), "release"));
}

TEST(Verdicts, SayUnclearWhenItIs) {
  Recorded level("h100 --particles 1Gi");
  level.findings.evidence->without_memory = level.findings.evidence->without_arithmetic;
  EXPECT_EQ(level.verdict().bound, Bound::unclear);
  EXPECT_TRUE(has(level.verdict().text(), "is unclear"));

  Recorded noisy("h100 --local-size 16");
  noisy.findings.evidence->rival.median_high = noisy.findings.evidence->whole.median;
  EXPECT_NE(noisy.verdict().advice.key, "local_size");

  Recorded split("h100 --particles 16Mi --renderer points --interop copy");
  split.summary[Timing::release] = split.summary[Timing::gl];
  EXPECT_EQ(split.verdict().bound, Bound::unclear);
  split.summary[Timing::release].median *= 2;
  split.status.paths = {{Interop::mapped, PathStatus::State::works}};
  EXPECT_EQ(split.verdict().bound, Bound::transfer);
  EXPECT_EQ(split.verdict().advice.value, "mapped");

  split.summary[Timing::work].count = 2;
  EXPECT_TRUE(has(split.verdict().text(), "too few frames"));
}

TEST(Verdicts, BlameVsyncOnlyForAFrameOfWholeRefreshes) {
  Recorded run("h100");
  run.settings.vsync = true;
  run.status.refresh_hz = 60;
  EXPECT_NE(run.verdict().bound, Bound::vsync);
  run.summary[Timing::frame].median = 16.68;
  EXPECT_EQ(run.verdict().bound, Bound::vsync);
  EXPECT_EQ(run.verdict().advice.value, "off");
  run.summary[Timing::pacing].median = 12;  // the fps limit holds it
  EXPECT_NE(run.verdict().bound, Bound::vsync);
}

TEST(Roofline, NeedsTrueCountsAndBlamesNoMemoryForCachedData) {
  const Ceilings ceilings{.copy_gb_s = 1000, .gflops = 10'000, .cache_bytes = 1'000'000};
  const auto bound = [&](const Work& work) {
    return roofline_bound(roofline_point(work, 1, ceilings).value());
  };
  EXPECT_EQ(bound({900'000'000, 1'000'000, 2'000'000}), Bound::memory);
  EXPECT_EQ(bound({900'000'000, 1'000'000, 1'000'000}), Bound::unclear);
  EXPECT_EQ(bound({1'000'000, 9'000'000'000, 2'000'000}), Bound::compute);
  EXPECT_EQ(bound({100'000'000, 1'000'000'000, 2'000'000}), Bound::unclear);
  EXPECT_FALSE(roofline_point({std::nullopt, 5}, 1, ceilings));
}

std::string warnings_for(const std::function<double(double)>& step_ms, double wait_ms,
                         bool vsync = false) {
  History history;
  for (uint64_t number = 0; number < 300; ++number) {
    FrameSample sample{number};
    sample.ms[Timing::step] = step_ms(static_cast<double>(number));
    sample.ms[Timing::wait] = wait_ms;
    sample.close(10);
    history.add(sample);
  }
  history.refresh();
  std::string ids;
  for (const Warning& warning : timing_warnings(
           {.vsync = vsync}, {.devices = {{.timer_resolution_ms = 0.001}}}, history, std::nullopt))
    ids += warning.id;
  return ids;
}

TEST(TimingWarnings, EachHasItsCauseAndNoiseHasNone) {
  EXPECT_EQ(warnings_for([](double frame) { return 1 + 0.5 * std::sin(frame); }, 3), "");
  EXPECT_EQ(warnings_for([](double frame) { return 1 + frame / 400; }, 3), "drift");
  EXPECT_EQ(warnings_for([](double) { return 0.004; }, 3), "timer-resolution");
  EXPECT_EQ(warnings_for([](double) { return 0; }, 3), "device-clock");
  EXPECT_EQ(warnings_for([](double) { return 5; }, 3), "device-clock");
  EXPECT_EQ(warnings_for([](double) { return 1; }, 3, true), "vsync");
}

TEST(TimingWarnings, TwoGpusAreToldApartByUuidOrMaker) {
  const auto warned = [](const DeviceFacts& device, const GlFacts& gl) {
    return std::ranges::count(setup_warnings({.devices = {device}, .gl = gl}, {}), "different-gpus",
                              &Warning::id) == 1;
  };
  const DeviceFacts geforce{
      .name = "GeForce", .vendor = "NVIDIA", .type = DeviceType::gpu, .uuid = Uuid{1}};
  EXPECT_TRUE(warned(geforce, {.vendor = "Intel"}));
  EXPECT_TRUE(warned(geforce, {.vendor = "NVIDIA", .uuid = Uuid{2}}));
  EXPECT_FALSE(warned(geforce, {.vendor = "NVIDIA", .uuid = Uuid{1}}));
  EXPECT_FALSE(warned(geforce, {.vendor = "Unknown"}));
}

TEST(RunMarkdown, KeepsDriversAndUsersTextAsText) {
  Recorded run("h100");
  run.status.devices[0].name = "<b>Card</b> | *fast*";
  run.settings.build_options = "-DX=`id`\n```\n# it's";
  const std::string post = run_markdown(run.settings, run.status, run.summary, run.findings);
  EXPECT_TRUE(has(post, R"(\<b\>Card\</b\> \| \*fast\*)"));
  EXPECT_TRUE(has(post, R"( --build-options='-DX=`id` ``` # it'\''s')"));
}

}  // namespace

}  // namespace embers::test
