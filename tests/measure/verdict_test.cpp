// The rules of the verdict and the warnings, on samples recorded from real runs with planted
// causes.
#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

#include "base/files/kernel_file.hpp"
#include "demo/status/frame_verdict.hpp"
#include "measure/verdict/kernel_verdict.hpp"
#include "measure/verdict/warnings.hpp"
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
    }
    summary[Timing::main_kernel] = {.count = 55, .median = run.at("medians").at("step")};
    // The other kernels were recorded only in their sum.
    summary[kernel_timing(2)].median =
        summary[Timing::kernels].median - summary[Timing::main_kernel].median;
    status.kernels = {{{}, "step"}, {{}, "others", "", kernel_timing(2)}};
    measured.ceilings = {.copy_gb_s = 1, .gflops = 1, .launch_us = run.at("launch_us")};
    Evidence& evidence =
        measured.evidence.emplace_back(Evidence{.kernel = "step",
                                                .local_size = {status.resolved.local_size},
                                                .preferred_multiple = run.at("preferred_multiple"),
                                                .rival_size = {run.at("rival_local_size")}});
    for (const EvidenceRow& row : evidence_rows) {
      if (const std::string key(row.key); run.at("evidence").contains(key))
        evidence.*row.ms = stats_from(run["evidence"][key]);
    }
    const auto launch_at = [&](LocalSize size) {
      return Resources{.group_items = size.x,
                       .groups = divide_up(status.resolved.particles,
                                           size.x * status.resolved.items_per_work_item),
                       .lanes = evidence.preferred_multiple,
                       .on_cpu = status.device().type == DeviceType::cpu};
    };
    evidence.resources = launch_at(evidence.local_size);
    if (!evidence.rival_size.by_driver()) weigh_rival(evidence, launch_at(evidence.rival_size));
  }

  Verdict verdict() const { return judge_frame(settings, status, summary, measured); }

  Settings settings;
  Status status;
  Summary summary;
  Measurements measured;
};

TEST(Verdicts, NameEachPlantedCause) {
  struct Planted {
    const char* run;
    const char* bound;
    const char* words;
    const char* setting;  // that makes the kernel alone faster
  };
  const std::vector<Planted> cases{
      {"h100 --local-size 1", "launch", "too many groups to launch", "local_size"},
      {"h100 --local-size 16", nullptr, "Starting its 65,536 groups takes 45.0 µs", "local_size"},
      {"h100 --build debug", "compute", "times slower than release, measured", "build"},
      {"h100 --kernel loop.cl", "compute", "bound by arithmetic", ""},
      {"h100 --particles 256", "launch", "too little work", ""},
      {"h100 --particles 1Gi", "memory", "is bound by memory", ""},
      {"h100 --particles 16Mi --renderer points", "draw", "drawing the points", ""},
      {"h100 --particles 16Mi --renderer points --interop copy", "draw", "then the copy to OpenGL",
       ""},
      {"pocl --local-size 1", nullptr, "a group of 1 leaves 7 of them idle", "local_size"},
      {"pocl --build debug", "compute", "times slower than release, measured", "build"},
      {"pocl --kernel loop.cl", "compute", "bound by arithmetic", ""},
      {"pocl --particles 256", "launch", "too little work", ""},
      {"pocl --particles 1Mi --renderer points --interop copy", "draw", "drawing the points", ""}};
  for (const Planted& expected : cases) {
    SCOPED_TRACE(expected.run);
    const Verdict verdict = Recorded(expected.run).verdict();
    EXPECT_TRUE(expected.bound == nullptr || name_of(verdict.bound) == expected.bound)
        << verdict.text();
    EXPECT_TRUE(has(verdict.text(), expected.words));
    EXPECT_EQ(verdict.advice_text, "") << "no frame was raced";
    EXPECT_EQ(judge_kernels(Recorded(expected.run).measured).advice.key, expected.setting);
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
  level.measured.evidence[0].without_memory = level.measured.evidence[0].without_arithmetic;
  EXPECT_EQ(level.verdict().bound, Bound::unclear);
  EXPECT_TRUE(has(level.verdict().text(), "is unclear"));

  Recorded noisy("h100 --local-size 16");
  noisy.measured.evidence[0].rival.median_high = noisy.measured.evidence[0].whole.median;
  EXPECT_NE(judge_kernels(noisy.measured).advice.key, "local_size");

  Recorded split("h100 --particles 16Mi --renderer points --interop copy");
  split.summary[Timing::release] = split.summary[Timing::gl];
  EXPECT_EQ(split.verdict().bound, Bound::unclear);
  split.summary[Timing::release].median *= 2;

  EXPECT_EQ(split.verdict().bound, Bound::transfer);

  split.summary[Timing::work].count = 2;
  EXPECT_TRUE(has(split.verdict().text(), "too few frames"));
}

TEST(Verdicts, SayThatAKernelIsSlowerWithItsWorkRemoved) {
  Recorded run("h100 --particles 1Gi");
  Evidence& evidence = run.measured.evidence[0];
  evidence.without_memory = scaled(evidence.whole, 1.4);
  EXPECT_EQ(run.verdict().kernel, Bound::unclear);
  EXPECT_TRUE(has(run.verdict().text(), "the evidence conflicts"));
}

TEST(Verdicts, GiveEachKernelOfTheGraphItsOwnTimeInOnePart) {
  Recorded run("h100 --particles 1Gi");
  KernelWork compose{{}, "compose"};
  std::tie(compose.timing, compose.finishes) = std::pair(kernel_timing(1), true);
  run.status.kernels.push_back(compose);
  run.summary[compose.timing].median = 0.5;
  std::map<Timing, double> shown;
  for (const FramePart& part : run.verdict().parts) {
    for (const auto& [kernel, ms] : part.kernels) shown[kernel] += ms;
  }
  EXPECT_EQ(shown, (std::map<Timing, double>{
                       {Timing::main_kernel, run.summary[Timing::main_kernel].median},
                       {compose.timing, 0.5},
                       {kernel_timing(2), run.summary[kernel_timing(2)].median}}));
}

TEST(Verdicts, SayWhereTheLiveFramesAndAnExperimentDisagree) {
  const auto warnings_with = [](double live_ms, double raced_ms) {
    History history;
    for (uint64_t number = 0; number < 60; ++number) {
      if (number == 30)
        history.mark({30, {{"local size", "256", "32"}}, Timing::main_kernel, "step"});
      FrameSample sample{number};
      sample.ms[Timing::main_kernel] = number < 30 ? 1 : live_ms;
      sample.close(10);
      history.add(sample);
    }
    history.refresh();
    const Evidence raced{.kernel = "step",
                         .local_size = {32},
                         .whole = summarise({raced_ms}),
                         .rival_size = {256},
                         .rival = summarise({1})};
    return disagreements(history, {.evidence = {raced}});
  };
  EXPECT_TRUE(warnings_with(1.45, 1.5).empty());
  ASSERT_EQ(warnings_with(1.13, 1.5).size(), 1U);
  EXPECT_TRUE(has(warnings_with(1.13, 1.5)[0].text,
                  "say \"13% slower\", and the experiment \"1.5 times slower\""));
}

TEST(Verdicts, AdviseOnlyTheChangeThatShortenedTheFrameMost) {
  const auto frames = [](double ms, double spread) {
    return Result{.ms = stats_from({ms - spread, ms, ms + spread})};
  };
  Recorded run("h100 --local-size 1");
  RemedyRace& race = run.measured.remedies.emplace();
  EXPECT_EQ(run.verdict().advice_text, "Embers has no change to suggest.");
  race = {frames(10, 0.1),
          {{{"a slower one", "a", "1"}, frames(12, 0.1)},
           {{"a slight one", "b", "1"}, frames(9.7, 0.1)},
           {{"a noisy one", "c", "1"}, frames(8, 3)},
           {{"a failed one", "d", "1"}, {.status = CaseStatus::failed}}}};
  EXPECT_TRUE(has(run.verdict().advice_text, "too small a part of the frame to show"));
  Recorded healthy("h100");
  healthy.measured.remedies = race;
  EXPECT_EQ(healthy.verdict().advice_text, "No change that was timed shortens the frame.");
  EXPECT_EQ(run.verdict().advice.key, "");
  race.tried.push_back({{"the best", "e", "1"}, frames(5, 0.1)});
  race.tried.push_back({{"a good one", "f", "1"}, frames(7, 0.1)});
  EXPECT_EQ(run.verdict().advice_text, "Try the best: a frame took 5.00 ms instead of 10.0 ms.");
  EXPECT_EQ(run.verdict().advice.key, "e");
}

TEST(Verdicts, JudgeASlowerKernelByItsOwnEvidence) {
  Recorded run("h100");
  Evidence other = Recorded("h100 --particles 1Gi").measured.evidence[0];
  other.kernel = "other";
  run.measured.evidence.push_back(other);
  EXPECT_EQ(run.verdict().kernel, Bound::memory);
  EXPECT_TRUE(has(run.verdict().kernel_text, "The other kernel"));
  EXPECT_TRUE(has(run.verdict().kernel_text, "The step kernel (26.4 µs) is bound by its atomics"));
}

TEST(Verdicts, BlameVsyncOnlyForAFrameOfWholeRefreshes) {
  Recorded run("h100");
  run.settings.vsync = true;
  run.status.refresh_hz = 60;
  EXPECT_NE(run.verdict().bound, Bound::vsync);
  const std::string headline = run.verdict().headline;
  run.summary[Timing::frame].median = 16.68;
  EXPECT_EQ(run.verdict().bound, Bound::vsync);
  EXPECT_EQ(run.verdict().headline, headline) << "vsync hides no cost";
  EXPECT_TRUE(has(run.verdict().text(), "held to 16.7 ms by vsync"));
  run.summary[Timing::pacing].median = 12;  // the fps limit holds it
  EXPECT_NE(run.verdict().bound, Bound::vsync);
}

TEST(Roofline, NeedsTrueCountsAndJudgesCachedDataAgainstTheCache) {
  const Ceilings ceilings{.copy_gb_s = 1000,
                          .gflops = 10'000,
                          .cache_bytes = 1'000'000,
                          .cached_gb_s = {{62'500, 12'000}, {500'000, 3000}}};
  const auto bound = [&](const Work& work) {
    return roofline_bound(roofline_point(work, 1, ceilings).value());
  };
  EXPECT_EQ(bound({900'000'000, 1'000'000, 2'000'000}), Bound::memory);
  EXPECT_EQ(bound({900'000'000, 1'000'000, 1'000'000}), Bound::unclear);
  EXPECT_EQ(bound({1'000'000, 9'000'000'000, 2'000'000}), Bound::compute);
  EXPECT_EQ(bound({100'000'000, 1'000'000'000, 2'000'000}), Bound::unclear);
  EXPECT_FALSE(roofline_point({std::nullopt, 5}, 1, ceilings));
  EXPECT_EQ(bound({2'700'000'000, 1'000'000, 1'000'000}), Bound::memory);
  EXPECT_EQ(bound({2'700'000'000, 1'000'000, 100'000}), Bound::unclear);
}

TEST(Roofline, NoSharePassesItsCeilingAndLatencyIsNoCatchAll) {
  const Ceilings ceilings{.copy_gb_s = 1000, .gflops = 10'000, .launch_us = 1};
  const auto judged = [&](uint64_t flops, Work::Lean lean = Work::Lean::none) {
    return judge_kernel({.kernel = "k",
                         .work = {1'000'000, flops, 1'000'000, flops, lean},
                         .whole = summarise({1.0})},
                        ceilings);
  };
  EXPECT_TRUE(
      has(judged(170'000'000'000).text, "100% of the arithmetic ceiling. The counts would pass"));
  EXPECT_EQ(judged(5'000'000'000).bound, Bound::compute);
  EXPECT_EQ(judged(1'000'000'000).bound, Bound::unclear);
  EXPECT_EQ(judged(1'000'000'000, Work::Lean::few_items).bound, Bound::latency);
}

std::string warnings_for(const std::function<double(double)>& step_ms, double wait_ms,
                         bool vsync = false) {
  History history;
  for (uint64_t number = 0; number < 300; ++number) {
    FrameSample sample{number};
    sample.ms[Timing::main_kernel] = step_ms(static_cast<double>(number));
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
  const std::string post = run_markdown(run.settings, run.status, run.summary, run.measured);
  EXPECT_TRUE(has(post, R"(\<b\>Card\</b\> \| \*fast\*)"));
  EXPECT_TRUE(has(post, R"( --build-options='-DX=`id` ``` # it'\''s')"));
}

}  // namespace

}  // namespace embers::test
