// `embers profile`, on the programs of tests/profiled.
#include <fmt/format.h>

#include <csignal>
#include <cstring>

#include "base/files/output_file.hpp"
#include "support/jobs.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

namespace fs = std::filesystem;

class Profiling : public ProgramTest {
 protected:
  Profiling() {
    fs::create_directory(file("../tmp"));
    fs::create_directory(file("include"));
    write_file(file("include/pair.h"), "typedef struct { int a, b; } Pair;\n");
  }

  static std::string program(const std::string& words) { return built("profiled") + " " + words; }

  // With --explain off, unless `flags` say otherwise.
  std::pair<Outcome, Json> profile(const std::string& command, const std::string& flags = "",
                                   const std::string& prefix = "") const {
    fs::remove(file("p.json"));
    const Outcome outcome =
        embers(fmt::format("profile --explain off --json p.json {} -- {}", flags, command),
               prefix + " env TMPDIR=$PWD/../tmp");
    EXPECT_EQ(shell("ls ../tmp | grep ^embers-").out, "") << "captures must not be left behind";
    return {outcome, Json::parse(read_text(file("p.json")), nullptr, false)};
  }

  static std::string ids_of(const Json& report) {
    std::string ids;
    for (const Json& finding : report.at("findings")) ids += finding["id"].get<std::string>() + " ";
    return ids;
  }
};

TEST_F(Profiling, FixesACostlyKernelAndRunsTheProgramWithIt) {
  write_file(file("include/mine.cl"),
             "kernel void cubes(global const float* in, global float* out, int n) {\r\n  const int "
             "i = get_global_id(0);\r\n  if (i < n) out[i] = pow(in[i], 3.0f);\r\n}\r\n");
  const Json kernel = profile(program("cubes"), "--fix fixes --seconds 0").second["kernels"][0];
  EXPECT_EQ(kernel["fix"]["steps"][0]["id"], "whole-powers");
  EXPECT_EQ(kernel["patch"], "fixes/cubes.patch");
  EXPECT_EQ(shell("git apply fixes/cubes.patch && grep -q 'in.i. . in.i.' include/mine.cl && test "
                  "-s fixes/cubes.json")
                .status,
            0);
  const auto [outcome, result] = profile(program("cubes"), "--with fixes");
  EXPECT_EQ(outcome.out, "8 8 8 8 8 ");
  EXPECT_GE(result["kernels"][0]["swapped"], 2);
  EXPECT_NEAR(result["kernels"][0]["unfixed_ms"], kernel["total_ms"], 1e-6);
}

// This one's kernel writes its local size, which is 16. It assumes that its buffers are apart, and
// that the range reaches n.
TEST_F(Profiling, RunsAFixOfFormat1OnlyWhereItsAssumptionsHold) {
  fs::create_directory(file("fixes"));
  const std::string device = report("devices")["devices"][0]["name"];
  std::string swap = read_text(FIXTURES "/format1-fix.swap");
  write_file(file("fixes/cubes.swap"),
             swap.replace(swap.find("6\nDEVICE"), 8, fmt::format("{}\n{}", device.size(), device)));
  const auto [outcome, result] = profile(program("cubes"), "--with fixes");
  EXPECT_EQ(outcome.out, "16 16 8 8 8 ");
  EXPECT_TRUE(has(outcome.err, "ran fixed in 2 of 5 launches"));
  EXPECT_TRUE(has_warning(profile(program("plain"), "--with fixes").second, "fix-unused"));

  write_file(file("fixes/cubes.swap"), swap.substr(0, swap.size() / 2));
  expect_refused({{"--with fixes -- true", "is damaged"},
                  {"--with include -- true", "has no .swap file"},
                  {"--with fixes --fix more -- true", "only times"},
                  {"--exact -- true", "Add --fix"}},
                 "profile ");
}

TEST_F(Profiling, SeesEveryLaunchHoweverTheLoaderIsUsed) {
  const auto launches = [&](const std::string& way, const std::string& prefix = "") {
    return profile(built("own_loader") + " " + way, "", prefix).second["kernels"][0]["launches"];
  };
  EXPECT_EQ(launches("khronos"), 5);
  EXPECT_EQ(launches("reopen"), 10);
  EXPECT_EQ(launches("child", "OPENCL_LAYERS=/no/such/layer.so"), 10);
}

TEST_F(Profiling, SaysThatItCannotSeeACommandBuffer) {
  const auto [outcome, result] = profile(built("own_loader") + " recorded");
  if (outcome.status == 77) GTEST_SKIP() << "this driver has no command buffers";
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(has(outcome.err, "5 calls to clEnqueueCommandBufferKHR"));
}

TEST_F(Profiling, ReplaysALaunchWhoseLastGroupIsSmaller) {
  if (on_intel().empty()) GTEST_SKIP() << no_intel;
  profile(built("own_loader") + " uneven", "--capture jobs", on_intel());
  embers("--headless --job jobs/bump.json --draw v:2 --frames 1 --save-output v=v.npy", on_intel());
  const std::string saved = read_text(file("v.npy"));
  ASSERT_GT(saved.size(), 400U);
  EXPECT_EQ(saved[saved.size() - 400], 64);
  EXPECT_EQ(saved[saved.size() - 4], 36);
  EXPECT_EQ(report("explain --job jobs/bump.json", on_intel())["errors"], Json::array());
}

TEST_F(Profiling, PassesInputOutputArgumentsAndStatusThrough) {
  const auto [outcome, result] =
      profile(R"(sh -c 'cat; echo "$1|$2"; echo oops >&2; "$3" plain; exit 7' sh --json 'a  b' )" +
                  built("profiled"),
              "", "echo in |");
  EXPECT_EQ(outcome.out, "in\n--json|a  b\nsum 2816\n");
  EXPECT_TRUE(outcome.err.starts_with("oops\n"));
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(result["exit_status"], 7);
  EXPECT_EQ(result["kernels"][0]["name"], "bump");
  EXPECT_EQ(result["kernels"][0]["launches"], 10);
  EXPECT_TRUE(result["kernels"][0]["job"].is_null());
  double split = 0;
  for (const Json& ms : result["split_ms"]) split += ms.get<double>();
  EXPECT_NEAR(split, result["wall_ms"], 1e-3);
  EXPECT_GT(result["split_ms"]["builds"], 0);
  for (const Json& row : result["transfers"]) {
    EXPECT_EQ(row["count"], 1) << row;
    EXPECT_EQ(row["bytes"], 1024) << row;
  }
  EXPECT_EQ(result["transfers"].size(), 2U);
  EXPECT_EQ(files(), (std::vector<std::string>{"include", "p.json"}));
}

TEST_F(Profiling, ChangesNothingThatAProgramCanAsk) {
  const std::string alone = shell(program("queries")).out;
  EXPECT_TRUE(has(alone, "properties 0\ntimes -7\n"));
  const auto [outcome, result] = profile(program("queries"), "--capture jobs");
  EXPECT_EQ(outcome.out, alone);
  EXPECT_EQ(result["kernels"][0]["ms"]["count"], 2);
}

TEST_F(Profiling, FollowsThreadsUserEventsAndOutOfOrderQueues) {
  const auto [outcome, result] =
      profile(program("tangle"), "--capture jobs --trace t.json", "timeout 200");
  EXPECT_EQ(outcome.out, shell("yes 'sum 25856' | head -n 8").out);
  EXPECT_EQ(result["kernels"][0]["launches"], 800);
  std::map<int, std::vector<std::pair<double, double>>> tracks;
  const Json trace = Json::parse(read_text(file("t.json")));
  for (const Json& event : trace["traceEvents"]) {
    if (event["name"] == "bump") tracks[event["tid"]].emplace_back(event["ts"], event["dur"]);
  }
  size_t slices = 0;
  for (const auto& [track, list] : tracks) {
    slices += list.size();
    for (size_t i = 1; i < list.size(); ++i)
      EXPECT_GE(list[i].first + 0.002, list[i - 1].first + list[i - 1].second);
  }
  EXPECT_EQ(slices, 800U);
}

TEST_F(Profiling, AddsUpChildProcesses) {
  write_file(file("both.sh"), fmt::format("{0} & {0}; wait\n", program("plain")));
  const Json both = profile("sh both.sh").second;
  EXPECT_EQ(both["processes"], 2);
  EXPECT_EQ(both["kernels"][0]["launches"], 20);
  EXPECT_EQ(profile(program("plain fork")).second["kernels"][0]["launches"], 20);
}

TEST_F(Profiling, AgreesWithTheProgramsOwnEvents) {
  const auto [outcome, result] = profile(program("self-timed"));
  EXPECT_NEAR(result["kernels"][0]["total_ms"], std::stod(outcome.out), 1e-5);
  EXPECT_EQ(result["kernels"][0]["ms"]["count"], 100);
  fs::copy_file(file("p.json"), file("q.json"));
  const Json comparison = report("compare p.json q.json --fail-if-slower 10");
  EXPECT_EQ(comparison["timings"][0]["name"], "bump");
  EXPECT_EQ(comparison["timings"][0]["result"], "same");
}

TEST_F(Profiling, CountsEveryCallWhenTheRingGoesRound) {
  const Json result = profile(program("calls 150000")).second;
  EXPECT_EQ(result["kernels"][0]["launches"], 165'001);
  EXPECT_GT(result["calls"], 330'000);
  EXPECT_LT(result["kernels"][0]["total_ms"], result["wall_ms"]);
}

TEST_F(Profiling, OutlivesACrashOrAKillAndEndsAsItDid) {
  for (const auto& [word, signal] : {std::pair("crash", SIGSEGV), {"kill", SIGKILL}}) {
    const auto [outcome, result] =
        profile(program("plain ") + word + "; echo $?", "", "ulimit -c 0;");
    EXPECT_EQ(outcome.out, fmt::format("sum 2816\n{}\n", 128 + signal));
    EXPECT_EQ(result["kernels"][0]["ms"]["count"], 10);
    EXPECT_TRUE(has_warning(result, "ended-early"));
  }
}

TEST_F(Profiling, HandsOnASignalThatIsSentToEmbers) {
  const auto [outcome, result] = profile(program(
      "plain linger >said & until test -s said; do sleep 0.05; done; kill $!; wait $!; echo $?"));
  EXPECT_EQ(outcome.out, "143\n");
  EXPECT_EQ(result["kernels"][0]["launches"], 10);
}

TEST_F(Profiling, KeepsAJobThatGivesTheProgramsOwnResult) {
  const auto [outcome, result] = profile(program("arguments"), "--capture a/jobs");
  ASSERT_EQ(result["kernels"][0]["job"], "a/jobs/every.json");
  EXPECT_EQ(shell("find a/jobs -perm /077").out, "");
  EXPECT_EQ(profile(program("arguments"), "--capture a/jobs").second["kernels"][0]["job"],
            "a/jobs/every-2.json");
  ASSERT_EQ(shell("mv a/jobs moved && rm -r include").status, 0);
  report("sweep --job moved/every.json --seconds 0 --save-output out=out.npy",
         "POCL_MAX_WORK_GROUP_SIZE=64");
  const std::string saved = read_text(file("out.npy"));
  float last = 0;
  std::memcpy(&last, &saved[saved.size() - sizeof last], sizeof last);
  EXPECT_EQ(last, 2 * 3 * 100 + 20 + 1 + 1 + 3);
  EXPECT_EQ(outcome.out, fmt::format("sum {}\n", 4096 * 625));
}

TEST_F(Profiling, SaysWhyAKernelCannotBeReplayed) {
  ASSERT_EQ(shell(program("arguments save")).status, 0);
  for (const auto& [word, reason] :
       {std::pair("binary", "from a binary"), {"large", "too large"}, {"shared", "(SVM)"}}) {
    const auto [outcome, result] = profile(program("arguments ") + word, "--explain on");
    EXPECT_TRUE(has(outcome.err, "every cannot be replayed"));
    EXPECT_TRUE(has(result["kernels"][0]["not_replayed"], reason));
    EXPECT_GT(result["kernels"][0]["total_ms"], 0);
  }
}

TEST_F(Profiling, ReplaysHeadersUnitsOwnBinariesAndAnyImage) {
  const std::array<float, 4> right{5, 8, 11, 14};
  write_file(file("right.bin"), {reinterpret_cast<const char*>(right.data()), sizeof right});
  for (const std::string word : {"header", "units", "binary", "image"}) {
    const Json result = profile(program("made-so " + word), "--capture " + word).second;
    EXPECT_EQ(result["kernels"][0]["not_replayed"], nullptr) << word;
    EXPECT_FALSE(has_warning(result, "replay-unchecked")) << word;
    const Json sweep =
        report(fmt::format("sweep --seconds 0 --job {}/made.json --expect out=right.bin", word),
               "POCL_MAX_WORK_GROUP_SIZE=1");
    EXPECT_EQ(sweep["memory_check"], "whole") << word << sweep["warnings"];
  }
}

TEST_F(Profiling, RefusesAReplayThatWritesSomethingElse) {
  const Json kernel = profile(program("overlapping"), "--capture jobs").second["kernels"][0];
  EXPECT_TRUE(has(kernel["not_replayed"], "a[1] is 1, not 9"));
  EXPECT_TRUE(kernel["job"].is_null());
}

TEST_F(Profiling, DoesNotAdviseASizeThatLeavesRowsOut) {
  const Json kernel = profile(program("group-a-row"), "--explain on", "POCL_MAX_WORK_GROUP_SIZE=64")
                          .second["kernels"][0];
  EXPECT_EQ(kernel["not_replayed"], nullptr);
  EXPECT_FALSE(has(kernel["findings"].dump(), "local size"));
}

TEST_F(Profiling, NamesTheSlowLineOfATypicalLaunch) {
  const Json kernel = profile(program("scatter"), "--explain on").second["kernels"][0];
  ASSERT_FALSE(kernel.at("patterns").empty()) << "the later launches' data scatters: " << kernel;
  EXPECT_EQ(kernel["patterns"][0]["id"], "uncoalesced");
  EXPECT_EQ(kernel["patterns"][0]["line"], 3);
  EXPECT_EQ(kernel["patterns"][0]["file"], "gather.cl");
}

TEST_F(Profiling, TellsAnIdleProgramFromALoaderWithNoLayers) {
  const auto [outcome, idle] = profile(program(""));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(has_warning(idle, "no-opencl-calls"));
  EXPECT_TRUE(idle["kernels"].empty());
  // The system's own loader, with the variable's name spoilt.
  ASSERT_EQ(shell(fmt::format("mkdir old && sed s/OPENCL_LAYERS/OPENCL_NOTHIN/g $(ldd {} | grep -o "
                              "'/[^ ]*libOpenCL[^ ]*') >old/libOpenCL.so.1",
                              built("profiled")))
                .status,
            0);
  const auto [old_outcome, old] = profile("env LD_LIBRARY_PATH=$PWD/old " + program("plain"));
  EXPECT_EQ(old_outcome.out, "sum 2816\n");
  EXPECT_TRUE(has_warning(old, "no-layers"));
  EXPECT_TRUE(has(old_outcome.err, "old/libOpenCL.so.1"));
}

TEST_F(Profiling, RefusesBadArgumentsBeforeItRunsAnything) {
  write_file(file("plain"), "");
  expect_refused({{"", "takes a program"},
                  {"--", "takes a program"},
                  {"touch ran", "put -- before"},
                  {"-- no-such-program", "cannot start"},
                  {"-- plain", "Write ./"},
                  {"--explain maybe -- touch ran", "--explain"},
                  {"--capture plain -- touch ran", "not a folder"},
                  {"--json no/p.json -- touch ran", "cannot write"},
                  {"--json plain -- touch ran plain", "an input"},
                  {"--json t --trace t -- touch ran", "its own file"},
                  {"--device 0 -- touch ran", "chooses its own"}},
                 "profile ");
}

TEST_F(Profiling, CountsFailedCalls) {
  const Json result = profile(program("failed-calls")).second;
  ASSERT_EQ(ids_of(result), "failed-calls ");
  EXPECT_EQ(result["findings"][0]["count"], 7);
  EXPECT_TRUE(
      has(result["findings"][0]["text"], "clEnqueueNDRangeKernel gave CL_INVALID_WORK_GROUP_SIZE"));
  EXPECT_TRUE(result["kernels"].empty());
}

using HostMistakes = Profiling;

TEST_F(HostMistakes, EachComesFirstAndItsTwinIsSpared) {
  for (const std::string id : {"rebuilds", "allocation-in-loop", "repeated-upload", "round-trip",
                               "small-transfers", "small-launches", "debug-kernel"}) {
    EXPECT_TRUE(ids_of(profile(program(id)).second).starts_with(id)) << id;
    EXPECT_FALSE(has(ids_of(profile(program(id + " mended")).second), id));
  }
}

TEST_F(HostMistakes, AreToldFromTheirLookAlikes) {
  for (const char* innocent : {"repeated-upload changed", "repeated-upload spoilt",
                               "round-trip changed", "pageable-memory"})
    EXPECT_EQ(ids_of(profile(program(innocent)).second), "") << innocent;
  EXPECT_EQ(ids_of(profile(program("round-trip unwaited")).second), "round-trip ");
  EXPECT_TRUE(
      has(ids_of(profile(program("allocation-in-loop leaked")).second), "allocation-in-loop"));
  EXPECT_TRUE(has(profile(program("rebuilds varied")).second["findings"][0]["text"],
                  "only numbers changed"));
}

TEST_F(HostMistakes, CountOnlyTheUploadsThatChangedNothing) {
  EXPECT_EQ(profile(program("repeated-upload seldom")).second["findings"].at(0)["count"], 90);
  EXPECT_EQ(profile(program("repeated-upload")).second["findings"].at(0)["count"], 99);
  EXPECT_EQ(profile(program("round-trip seldom")).second["findings"].at(0)["count"], 45);
}

TEST_F(HostMistakes, LeaveOutWhatCapturingCosts) {
  const Json result = profile(program("brief-loop"), "--capture jobs").second;
  EXPECT_GT(result["split_ms"]["embers"], 0);
  for (const Json& finding : result["findings"])
    EXPECT_LE(finding["cost_ms"], result["split_ms"]["waiting"].get<double>() +
                                      result["split_ms"]["other_calls"].get<double>() +
                                      result["split_ms"]["host"].get<double>());
  for (const Json& row : result["transfers"])
    EXPECT_TRUE(row["ceiling_gb_s"].is_null() || row["gb_s"] <= row["ceiling_gb_s"]) << row;
}

TEST_F(HostMistakes, IncludeACpuBesideAGpuAndADebugger) {
  const std::string two =
      "POCL_DEVICES='basic pthread' OPENCL_LAYERS=" + built("libsecond_is_gpu.so");
  const Json result = profile(program("cpu-device"), "", two).second;
  ASSERT_EQ(ids_of(result), "cpu-device ");
  EXPECT_TRUE(has(result["findings"][0]["text"], "Replayed there"));
  EXPECT_EQ(ids_of(profile(program("cpu-device mended"), "", two).second), "");
  EXPECT_EQ(ids_of(profile(program("cpu-device")).second), "");
  if (shell("ASAN_OPTIONS=detect_leaks=0 gdb -batch -ex run --args true").status != 0)
    GTEST_SKIP() << "gdb cannot run here";
  EXPECT_EQ(ids_of(profile("gdb -batch -ex run --args " + program("plain")).second), "debugger ");
}

}  // namespace
}  // namespace embers::test
