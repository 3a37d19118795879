// Kernels that overrun, hang, crash or mislead, on each CPU driver at hand.
#include <fmt/format.h>

#include "base/files/output_file.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

constexpr const char* harmful_kernels = R"(
__kernel void hangs_at_4(__global volatile int* v) {
  while (get_local_size(0) == 4 && v[get_global_id(0)] == 0) {}
  v[get_global_id(0)] = 1;
}
__kernel void crashes_at_4(__global int* v) {  // at an address that no probe can follow
  if (get_local_size(0) == 4 && get_group_id(0) == 1) *(__global int*)(1L << 42) = 1; else v[get_global_id(0)] = 1;
}
__kernel void reads_before(__global const int* in, __global int* out) {
  out[get_global_id(0)] = in[(int)get_global_id(0) - 1];
}
__kernel void short_private(__global int* v) {
  int counts[4] = {0, 1, 2, 3};
  for (int i = 0; i < 4; ++i) counts[v[i] & 3] += i;
  v[4 + get_global_id(0)] = counts[get_local_id(0)];
}
)";

class Harm : public JobTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    write_file(file("harm.cl"), harmful_kernels);
    if (GetParam() == "Intel" && on_intel().empty()) GTEST_SKIP() << no_intel;
  }

  static std::string driver(int most = 8) {
    return GetParam() == "Intel" ? on_intel() : fmt::format("POCL_MAX_WORK_GROUP_SIZE={}", most);
  }
  static std::string fault(const std::string& rest) {
    return "sweep --kernel faults.cl --seconds 0 --global 4096 --entry " + rest;
  }
  static std::string harm(const std::string& rest) {
    return "sweep --kernel harm.cl --seconds 0 --global 16 --entry " + rest;
  }
  static std::string reason_at(const Json& result, int size) {
    for (const Json& candidate : result.at("candidates")) {
      if (candidate.at("local_size") == size) return candidate.at("reason");
    }
    return "no such candidate";
  }
  static void expect_timed_up_to(const Json& result, int most) {
    for (const Json& candidate : result.at("candidates")) {
      const Json& size = candidate.at("local_size");
      if (!size.is_number() || size > most) {
        EXPECT_NE(candidate.at("status"), "ok") << size;
      }
    }
    EXPECT_TRUE(has(" " + sizes(result, "ok"), fmt::format(" {} ", most)));
  }
};

TEST_P(Harm, SizesThatOverrunATileAreNotTimed) {
  const auto [outcome, result] = attempt(
      fault("fixed_tile --arg buffer:float:4096:random --arg buffer:float:4096"), driver(256));
  expect_timed_up_to(result, 64);
  EXPECT_TRUE(has(reason_at(result, 128),
                  fmt::format("'tile' at faults.cl:{} ", fixture_line("faults.cl", "tile[l] ="))));
  EXPECT_EQ(outcome.status, 1);
}

TEST_P(Harm, LocalMemoryThatIsTooShortGetsItsRemedy) {
  const auto [outcome, result] =
      attempt(fault("short_local --arg buffer:float:4096:random --arg local:float:1"), driver());
  expect_timed_up_to(result, 1);
  EXPECT_TRUE(has(outcome.err, "local:float:1/item"));
}

TEST_P(Harm, AWriteFarPastABufferIsNamedWithItsLine) {
  const Outcome outcome = embers(fault("far_write --arg buffer:float:4096"), driver());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(
      has(outcome.err, fmt::format("'v' at faults.cl:{} ", fixture_line("faults.cl", "+ 20000"))));
}

TEST_P(Harm, PrintfStaysOutOfTheReport) {
  const auto [outcome, result] = attempt(fault("chatty --arg buffer:float:4096"), driver());
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(has_warning(result, "kernel-prints"));
  EXPECT_TRUE(has(outcome.err, "first is 0.0"));
  EXPECT_LT(std::ranges::count(outcome.err, '\n'), 20);
}

TEST_P(Harm, TypesAreSuggestedAndCheckedAsTheKernelMeansThem) {
  EXPECT_TRUE(
      has(embers(fault("relabel"), driver()).err, "v=buffer:int:4096:random\n  --arg by=int:"));
  EXPECT_TRUE(has_warning(report(fault("relabel --arg buffer:float:4096 --arg float:1"), driver(1)),
                          "argument-type"));
  EXPECT_TRUE(
      has(embers(fault("whole_pixels --global 64x64"), driver()).err, "in=image:uchar4:64x64"));
}

TEST_P(Harm, HalvesAndNullPointersRun) {
  for (const char* launch : {"widen --arg buffer:half:4096:random --arg buffer:float:4096",
                             "maybe_masked --arg buffer:float:4096 --arg null"}) {
    const Json result = report(fault(launch), driver(2));
    EXPECT_FALSE(has_warning(result, "no-output") || has_warning(result, "argument-type"))
        << launch;
    EXPECT_EQ(result["memory_check"], "whole");
  }
}

TEST_P(Harm, ARequiredShapeAsksForItsDimensions) {
  const Outcome outcome = embers(fault("square_groups --arg buffer:float:4096"), driver(64));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(has(outcome.err, "8x8"));
  EXPECT_TRUE(has(outcome.err, "two dimensions"));
}

TEST_P(Harm, AKernelThatDoesNothingIsSaidTo) {
  EXPECT_TRUE(has_warning(report(fault("guarded --arg buffer:float:4096 --arg int:0"), driver(1)),
                          "no-output"));
}

TEST_P(Harm, AnEndlessKernelEndsAtTheTimeLimit) {
  const Outcome outcome = embers(fault("endless --arg buffer:int:1 --time-limit 0.3"), driver());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "time limit of 0.3 s"));
}

TEST_P(Harm, AHangOrACrashCostsOnlyItsOwnSize) {
  for (const auto& [entry, reason] :
       {std::pair("hangs_at_4", "time limit"), {"crashes_at_4", "crashed"}}) {
    const Json result =
        attempt(harm(entry + std::string(" --arg buffer:int:16 --time-limit 1 --local-size 2")),
                driver())
            .second;
    EXPECT_TRUE(has(reason_at(result, 4), reason));
    EXPECT_TRUE(has(sizes(result, "ok"), "1 2 8 "));
  }
}

TEST_P(Harm, ReadsAndPrivateArraysAreCheckedToo) {
  EXPECT_TRUE(
      has(embers(harm("reads_before --arg buffer:int:16 --arg buffer:int:16"), driver()).err,
          "reads before the start of 'in' at harm.cl:10"));
  const Json result =
      attempt(harm("short_private --arg buffer:int:20 --local-size 4"), driver()).second;
  EXPECT_TRUE(has(reason_at(result, 8), "'counts' at harm.cl:15"));
}

INSTANTIATE_TEST_SUITE_P(On, Harm, testing::Values("Default", "Intel"),
                         [](const auto& subject) { return subject.param; });

using Unchecked = JobTest;

TEST_F(Unchecked, WithoutClangTheReportSaysWhatWasNotLookedFor) {
  const Json result = report(
      "sweep --kernel faults.cl --seconds 0 --global 4 --entry guarded --arg buffer:float:4 --arg "
      "int:4",
      without_clang());
  EXPECT_EQ(result["memory_check"], "none");
  EXPECT_TRUE(has_warning(result, "memory-unchecked"));
  EXPECT_TRUE(has(result["warnings"].dump(), "Install the package clang"));
}

using Killed = JobTest;

TEST_F(Killed, EmbersLeavesNoWorker) {
  const Outcome killed = shell(fmt::format(
      R"({} sweep --kernel faults.cl --seconds 0 --global 1 --entry endless --arg buffer:int:1 --time-limit 600 2>log &
      until grep -q Running log; do sleep 0.05; done; sleep 1
      workers=$(cat /proc/$!/task/*/children); kill -KILL $!
      for worker in $workers; do echo worker; timeout 20 sh -c "while grep -qs 'State:.[RS]' /proc/$worker/status; do sleep 0.05; done" || exit; done)",
      built("embers")));
  EXPECT_EQ(killed.status, 0);
  EXPECT_TRUE(has(killed.out, "worker\n"));
}

TEST_F(Killed, ProfilesFolderIsClearedByTheNext) {
  const std::string profile = "TMPDIR=$PWD/tmp " + built("embers") + " profile -- ";
  EXPECT_EQ(
      shell("mkdir tmp; " + profile + "sh -c 'kill -KILL $PPID'; ls tmp | grep -c ^embers-").out,
      "1\n");
  EXPECT_EQ(shell(profile + "true >log; ls tmp | grep -c ^embers-").out, "0\n");
}

using ScenePrints = ProgramTest;

TEST_F(ScenePrints, AndTheReportIsStillJson) {
  write_file(file("mine.cl"),
             edited_kernel(R"(if (get_global_id(0) == 0) printf("at %f\n", p.x);)"));
  EXPECT_TRUE(has_warning(headless("--kernel mine.cl --particles 64"), "kernel-prints"));
}

}  // namespace
}  // namespace embers::test
