// The rules of `embers explain`, on counts that were recorded and on times that are scripted.
#include <fmt/ranges.h>

#include "base/files/output_file.hpp"
#include "base/system/system.hpp"
#include "cli/arguments.hpp"
#include "kernel/counting/counting.hpp"
#include "kernel/sweep/study.hpp"
#include "support/jobs.hpp"
#include "support/planted.hpp"

namespace embers::test {
namespace {

// The planted causes, then kernels in the styles of real projects.
std::vector<Planted> counted_kernels() {
  std::vector<Planted> all;
  for (const bool classics : {true, false}) {
    for (Planted kernel : planted(classics)) {
      kernel.launch += " -DN=4096 -DS=128 --kernel " FIXTURES "/kernels/causes.cl";
      all.push_back(kernel);
    }
  }
  const auto real = [&](const char* name, const char* cause, const char* launch) {
    all.push_back(
        {name, cause, fmt::format("{} --kernel {}/kernels/algebra.cl", launch, FIXTURES)});
  };
  real("axpy", "none",
       "--global 4096 --arg 4096 --arg 2 --arg buffer:auto:4096:random --arg 0 --arg 1 --arg "
       "buffer:auto:4096:random --arg 0 --arg 1");
  real("gemv", "none",
       "--global 256 --arg 256 --arg 8 --arg 1 --arg 1 --arg buffer:auto:2048:random --arg 256 "
       "--arg buffer:auto:8:random --arg buffer:auto:256");
  real("count_bytes", "atomics",
       "--global 4096 --arg buffer:auto:65536:7 --arg 65536 --arg buffer:auto:256");
  return all;
}

// The fixture gives each site as its values, in the order of their names.
Counts recorded_counts(const std::string& kernel) {
  static const Message all = Message::parse(read_text(FIXTURES "/recorded-counts.json"));
  Message counts = all.at(kernel);
  for (Message& site : counts["sites"]) {
    Message named = Site();
    std::ranges::copy(site, named.begin());
    site = named;
  }
  return counts;
}

std::string patterns_of(const Counts& counts) {
  std::string text;
  for (const Pattern& pattern : find_patterns(counts, {}).patterns)
    text += fmt::format("{} at {}: {}\n", pattern.cause->id, pattern.place.name(), pattern.text);
  return text;
}

TEST(CountRules, PutEachCauseFirstAndOnItsLineAndLeaveTheLookAlikesAlone) {
  for (const Planted& kernel : counted_kernels()) {
    SCOPED_TRACE(kernel.name + "\n" + patterns_of(recorded_counts(kernel.name)));
    const std::vector<Pattern> patterns = find_patterns(recorded_counts(kernel.name), {}).patterns;
    ASSERT_EQ(patterns.empty(), kernel.cause == "none" || is_in_launch(kernel.cause));
    if (patterns.empty()) continue;
    EXPECT_EQ(patterns[0].cause->id, kernel.cause);
    EXPECT_TRUE(patterns[0].place.file != "causes.cl" || is_planted_on(patterns[0].place.line));
  }
}

TEST(CountRules, GiveARealKernelItsBytesAndFlops) {
  const Work axpy = counted_work(recorded_counts("axpy"), {});
  EXPECT_EQ(axpy.bytes, 3U * 4 * 4096);
  EXPECT_EQ(axpy.flops, 2U * 4096);
  EXPECT_EQ(counted_work(recorded_counts("gemv"), {}).flops, 256U * (2 * 8 + 3));
}

// It leaves a fresh recorded-counts.json in the build folder, for when the kernels have changed.
TEST(Recordings, AreWhatTheProbesCount) {
  const Device device = list_devices().at(0);
  std::map<std::string, Counts> fresh;
  std::vector<std::string> lines;
  for (const Planted& kernel : counted_kernels()) {
    std::string command = fmt::format("embers explain --entry {} {}", kernel.name, kernel.launch);
    std::erase(command, '\'');
    std::vector<std::string> words;
    for (const std::string_view word : split(command, ' ')) words.emplace_back(word);
    std::vector<const char*> argv(words.size());
    std::ranges::transform(words, argv.begin(),
                           [](const std::string& word) { return word.c_str(); });
    const Job job = parse_arguments(static_cast<int>(argv.size()), argv.data(), built_in_scenes())
                        .value()
                        .job.value();
    Monitor monitor;
    Study study(device, job, {}, monitor);
    const KernelFacts facts = study.worker.describe({});
    const LocalSize size =
        named_size(job, own_size(job, {}, facts).value_or(LocalSize()), facts, device.facts);
    Message counts = fresh[kernel.name] = take_census(study, {0, size}, facts).counts;
    for (Message& site : counts["sites"]) site = std::vector<Message>(site.begin(), site.end());
    lines.push_back(fmt::format("\"{}\": {}", kernel.name, counts.dump()));
  }
  write_file(std::filesystem::canonical(own_executable()).parent_path() / "recorded-counts.json",
             fmt::format("{{{}}}\n", fmt::join(lines, ",\n")));
  for (const auto& [name, counts] : fresh)
    EXPECT_EQ(patterns_of(counts), patterns_of(recorded_counts(name))) << name;
}

// tests/stand_in/scripted_times.cpp has the form of `times`.
class ScriptedRace : public JobTest {
 protected:
  Json explain(const std::string& body, const std::string& launch, const std::string& times,
               bool on_gpu = false) const {
    write_file(file("k.cl"),
               "__kernel void k(__global float* v, int n) {\nconst int i = get_global_id(0);\n" +
                   body + "\n}\n");
    return report(
        fmt::format("explain --kernel k.cl --arg n=1 {} {}", launch,
                    has(launch, "--arg") ? "" : "--arg buffer:float:4099:random"),
        fmt::format("POCL_MAX_WORK_GROUP_SIZE=256 TIMES='{}' {}", times,
                    on_gpu ? stand_in("shared-memory", {"scripted_times", "other_machines"})
                           : stand_in("", {"scripted_times"})));
  }
};

TEST_F(ScriptedRace, AHealthyKernelHasNoFinding) {
  const Json result = explain("v[i] += 1;", "--global 4096 --local-size 64", "local=256,:0.9;:1");
  EXPECT_EQ(result["counted"], "whole");
  EXPECT_EQ(result["findings"], Json::array());
  EXPECT_EQ(result["verdict"]["try"], nullptr);
}

TEST_F(ScriptedRace, APrimeRangeIsPaddedAndGuarded) {
  const Json findings = explain("v[i] += 1;", "--global 4099", "whole-warps:1;:8")["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["id"], "global-size");
  EXPECT_EQ(findings[0]["gain"], 8);
  EXPECT_EQ(findings[0]["same_output"], true);
  EXPECT_TRUE(has(findings[0]["remedy"], "if (get_global_id(0) >= 4099) return;"));
}

TEST_F(ScriptedRace, AKernelThatAMacroMakesIsGuardedToo) {
  write_file(file("k.cl"),
             "#define MAKE(NAME, T) kernel void NAME(global T* v) { v[get_global_id(0)] += 1; "
             "}\nMAKE(other, int)\nMAKE(k, float)\n");
  const Json result = report(
      "explain --kernel k.cl --entry k --global 4099 --arg buffer:float:4099",
      "POCL_MAX_WORK_GROUP_SIZE=64 TIMES='whole-warps:1;:8' " + stand_in("", {"scripted_times"}));
  EXPECT_EQ(result["findings"].at(0)["id"], "global-size");
}

TEST_F(ScriptedRace, AKernelThatAdaptsIsToldToLaunchMore) {
  const Json findings = explain("for (int n = i; n < 4099; n += get_global_size(0)) v[n] += 1;",
                                "--global 8 --local-size 8", "global=8,:6;:1")["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["id"], "too-few-items");
  EXPECT_EQ(findings[0]["gain"], 6);
  EXPECT_EQ(findings[0]["same_output"], true);
}

TEST_F(ScriptedRace, AGpuWithRoomForCopiesHasTooFewItems) {
  const Json findings =
      explain("v[i] += 1;", "--global 4096 --local-size 64", ":1", true)["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["id"], "too-few-items");
  EXPECT_EQ(findings[0]["same_output"], false);
  EXPECT_TRUE(has(findings[0]["method"], "copies of the work"));
}

TEST_F(ScriptedRace, ASwapAsksForAllThatItsExperimentChanges) {
  for (const bool asks_size : {false, true}) {
    const Json findings =
        explain(fmt::format("#define N {}\nv[i * N + get_global_id(1)] += 1;",
                            asks_size ? "get_global_size(1)" : "64"),
                "--global 64x64 --local-size 32x2", "EMBERS_SWAPPED_1:1;:4")["findings"];
    ASSERT_EQ(findings.size(), 1U);
    EXPECT_EQ(findings[0]["same_output"], true);
    EXPECT_TRUE(has(findings[0]["remedy"], "Swap get_global_id(0) with get_global_id(1)"));
    EXPECT_EQ(bool(has(findings[0]["remedy"], "get_global_size(0) with get_global_size(1)")),
              asks_size);
  }
}

TEST_F(ScriptedRace, ACostlyFunctionGetsAStandInAndASafeRemedy) {
  const Json findings =
      explain("v[i] = tanh(fmin(fabs(v[i]), 1.0f) + 0.5f);", "--global 4096 --local-size 64",
              "EMBERS_CHEAP1(fmin:1;-cl-fast-relaxed-math:2;:4")["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["id"], "slow-math");
  EXPECT_EQ(findings[0]["line"], 3);
  EXPECT_EQ(findings[0]["gain"], 4);
  EXPECT_EQ(findings[0]["safe_remedy"],
            "Build it with -cl-fast-relaxed-math. That gave the same output, 2.0 times faster.");
}

TEST_F(ScriptedRace, AKernelWhoseFunctionTakesItsTimeIsBoundByArithmetic) {
  EXPECT_EQ(explain("v[i] = sin(v[i]);", "--global 4096 --local-size 64",
                    "native_sin(v:1;:4")["verdict"]["bound"],
            "compute");
}

TEST_F(ScriptedRace, AFunctionIsNotClearedBecauseItsNativeFormIsAsSlow) {
  const Json findings = explain("v[i] = pow(v[i], 2.2f);", "--global 4096 --local-size 64",
                                "EMBERS_CHEAP2(v:1;:4")["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_TRUE(has(findings[0]["remedy"], "The native_ forms gain nothing here"));
}

TEST_F(ScriptedRace, ASmallWholePowerBecomesAProduct) {
  const Json findings = explain("v[i] = pow(v[i], 3.0f);", "--global 4096 --local-size 64",
                                "EMBERS_PRODUCT(float:1;:9")["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["same_output"], true);
  EXPECT_TRUE(has(findings[0]["remedy"], "x * x * x"));
}

TEST_F(ScriptedRace, ASumInGlobalMemoryIsMendedByRestrict) {
  const Json findings = explain("for (int n = 0; n < 16; ++n) v[i] += v[2048 + n * 64 + i % 64];",
                                "--global 2048 --local-size 64", "restrict_v:1;:3")["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["id"], "global-accumulator");
  EXPECT_EQ(findings[0]["line"], 3);
  EXPECT_EQ(findings[0]["same_output"], true);
}

TEST_F(ScriptedRace, OnlyTheBusyPartOfARangeIsLaunched) {
  const Json findings = explain("if (i >= 8200 && i < 9000) v[i - 8200] += 1;",
                                "--global 64Ki --local-size 64", "global=832,:1;:8")["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["id"], "idle-range");
  EXPECT_EQ(findings[0]["same_output"], true);
  EXPECT_TRUE(has(findings[0]["text"], "Only 800 of its 65,536"));
  EXPECT_TRUE(has(findings[0]["remedy"], "launch 832 at the offset 8192"));
}

TEST_F(ScriptedRace, AGpuGetsMoreWorkInEachWorkItem) {
  const Json findings =
      explain("v[i] += n;", "--global 1Mi --local-size 256 --arg v=buffer:float:1Mi:random",
              "part_<_4:1;global=1048576,:2;:99999", true)["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["id"], "little-work-per-item");
  EXPECT_EQ(findings[0]["same_output"], true);
  EXPECT_TRUE(has(findings[0]["method"], "global size 256Ki"));
}

TEST_F(ScriptedRace, ABriefLaunchIsToldWhatMergingGains) {
  set_environment("TIMES_EMPTY", "1");
  const Json findings =
      explain("v[i] += 1;", "--global 64 --local-size 64", ":0.001", true)["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["id"], "many-launches");
}

TEST_F(ScriptedRace, CausesThatHideEachOtherAreTriedTogether) {
  const Json result = explain(
      "v[i * 64] = tanh(v[i * 64] + sin(i * 0.1f) + tan(i * 0.2f) + erf(i * 0.3f));",
      "--global 64 --local-size 64", "EMBERS_TRANSPOSED(EMBERS_START_OF EMBERS_CHEAP1(i:1;:5");
  EXPECT_EQ(result["findings"], Json::array());
  EXPECT_EQ(result["together"]["gain"], 5);
  EXPECT_EQ(result["together"]["ids"], Json({"uncoalesced", "slow-math"}));
}

TEST_F(ScriptedRace, ALongKernelIsTimedInPartAndGetsTooFewItems) {
  const Json result =
      explain("float x = v[i];\nfor (int n = 0; n < 1000; ++n) x = x * 0.5f + 1;\nv[i] = x;",
              "--global 64 --local-size 64", "define_EMBERS_PART_1:30;:1500", true);
  EXPECT_TRUE(has_warning(result, "timed-in-part"));
  EXPECT_EQ(result["findings"].at(0)["id"], "too-few-items");
  EXPECT_EQ(result["findings"][0]["before_ms"], 1500);
  EXPECT_EQ(result["findings"][0]["gain"], 64);
}

// A loop that is cut to so many turns would do more of the work in a wider launch.
TEST_F(ScriptedRace, ALaunchThatChangesALongKernelsTurnsIsRacedWhole) {
  const Json result =
      explain("for (int j = i; j < 4099; j += get_global_size(0)) v[j] += 1;",
              "--global 8 --local-size 8", "define_EMBERS_PART_1 global=8,:30;global=8,:200;:4");
  EXPECT_TRUE(has_warning(result, "timed-in-part"));
  EXPECT_EQ(result["findings"].at(0)["gain"], 50);
}

TEST(Health, IsNotClaimedIfAnExperimentFailed) {
  Explanation explanation{.counted = Counted::whole, .evidence = Evidence(), .is_finished = true};
  explanation.verdict.bound = Bound::memory;
  EXPECT_TRUE(has(health_text(explanation), "healthy"));
  explanation.has_failed_experiment = true;
  EXPECT_FALSE(has(health_text(explanation), "healthy"));
}

}  // namespace
}  // namespace embers::test
