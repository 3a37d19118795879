// `embers explain`, on kernels with planted causes and on harmless look-alikes.
#include <fmt/format.h>

#include <regex>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "kernel/causes/cause.hpp"
#include "support/jobs.hpp"
#include "support/planted.hpp"

namespace embers::test {
namespace {

class Explain : public JobTest {
 protected:
  static std::string command(const std::string& name,
                             const std::string& sizes = "-DN=4096 -DS=128") {
    for (const bool classics : {true, false}) {
      for (const Planted& kernel : planted(classics)) {
        if (kernel.name == name)
          return fmt::format("explain --kernel causes.cl --entry {} {} {}", name, sizes,
                             kernel.launch);
      }
    }
    throw Error("there is no {}", name);
  }

  static bool is_marked(const Json& entry) { return is_planted_on(entry.at("line")); }

  std::pair<Outcome, Json> explain(const std::string& body, const std::string& rest = "") const {
    write_file(file("k.cl"),
               "__kernel void k(__global int* v) {\n__local int tile[8]; const int i = "
               "get_global_id(0), l = get_local_id(0);\n" +
                   body + "\n}\n");
    return attempt(
        "explain --kernel k.cl --global 64 --local-size 8 --arg buffer:int:64:ramp " + rest,
        up_to_8);
  }
};

class PlantedCauses : public Explain, public testing::WithParamInterface<Planted> {};

// Whether a cause costs depends on the device, but what is counted does not. An experiment that
// cannot be built would leave its pattern with no gain.
TEST_P(PlantedCauses, AreCountedOnTheirLineAndTried) {
  const Planted& kernel = GetParam();
  const Json result = report(command(kernel.name), "POCL_MAX_WORK_GROUP_SIZE=256");
  EXPECT_EQ(result["errors"], Json::array());
  const Json& patterns = result["patterns"];
  // Any kernel may be faster at another local size.
  for (const Json& finding : result["findings"]) {
    EXPECT_TRUE(kernel.cause != "none" || is_in_launch(finding["id"].get<std::string>()))
        << finding;
    EXPECT_TRUE(finding["id"] != kernel.cause || finding["line"].is_null() || is_marked(finding))
        << finding;
  }
  if (kernel.cause == "none" || is_in_launch(kernel.cause)) {
    EXPECT_EQ(patterns, Json::array());
    return;
  }
  ASSERT_FALSE(patterns.empty());
  EXPECT_EQ(patterns[0]["id"], kernel.cause);
  EXPECT_TRUE(is_marked(patterns[0])) << patterns[0];
  const bool is_gpus =
      std::ranges::count(name_list("bank-conflicts", "divergence", "repeated-loads"),
                         kernel.cause) > 0;
  EXPECT_EQ(patterns[0]["gain"].is_null(), is_gpus && result["device"]["type"] == "CPU");
}

const auto planted_name = [](const auto& subject) { return subject.param.name; };
INSTANTIATE_TEST_SUITE_P(Classic, PlantedCauses, testing::ValuesIn(planted(true)), planted_name);
INSTANTIATE_TEST_SUITE_P(Others, PlantedCauses, testing::ValuesIn(planted(false)), planted_name);

TEST_F(Explain, AFindingHasItsLineItsGainAndARemedyInTheKernelsNames) {
  const auto [outcome, result] = attempt(command("k07", "-DN=65536 --annotate page.html"));
  EXPECT_EQ(outcome.status, 0);
  const Json& first = result["findings"].at(0);
  EXPECT_EQ(first["id"], "private-memory");
  EXPECT_EQ(first["file"], "causes.cl");
  EXPECT_TRUE(is_marked(first));
  EXPECT_GT(first["gain"], 3);
  EXPECT_TRUE(has(first["remedy"], "'table'"));
  EXPECT_TRUE(has(first["method"], "changes the results"));
  const std::string page = read_text(file("page.html"));
  EXPECT_TRUE(has(page, "table[in[i] &#38; 255]"));
  EXPECT_TRUE(has(page, "A private array in memory"));
  EXPECT_FALSE(has(page, "http") || has(page, "<script"));
}

TEST_F(Explain, ASafeRemedyIsCheckedAndAnUnsafeOneIsNotOffered) {
  const std::string launch =
      "explain --kernel k.cl --global 256Ki --local-size 1 --arg buffer:int:256Ki";
  write_file(file("k.cl"), "__kernel void k(__global int* v) { v[get_global_id(0)] = 1; }");
  const Json first = report(launch)["findings"].at(0);
  EXPECT_EQ(first["id"], "local-size");
  EXPECT_TRUE(first["line"].is_null());
  EXPECT_EQ(first["same_output"], true);
  write_file(file("k.cl"),
             "__kernel void k(__global int* v) { v[get_global_id(0)] = get_local_size(0); }");
  EXPECT_EQ(report(launch)["findings"], Json::array());
}

TEST_F(Explain, ThePageIsUtf8WhateverTheSourceIs) {
  explain(
      "v[i] = 1;  // Gr\xF6\xDF"
      "e \x01",
      "--annotate page.html");
  EXPECT_TRUE(has(read_text(file("page.html")), "// Gr\uFFFD\uFFFDe  \n"));
}

TEST_F(Explain, AnInterruptKeepsWhatWasMeasured) {
  shell(
      fmt::format("{} {} 2>log & until grep -q 'other launches' log || ! kill -0 $!; "
                  "do sleep 0.02; done; kill $!; wait $!",
                  built("embers"), "profile --json r.json -- " + built("profiled") + " scatter"));
  const Json result = Json::parse(read_text(file("r.json")));
  EXPECT_TRUE(has_warning(result, "interrupted"));
  EXPECT_GT(result["kernels"][0]["patterns"].at(0)["gain"], 0);
}

TEST_F(Explain, CountsBytesAndFlopsAndSweepAgrees) {
  const std::string launch =
      " --kernel causes.cl --entry k16 --global 1024 --local-size 64 --arg buffer:float:1024 --arg "
      "0.5 --arg ";
  const Json result = report("explain" + launch + "512", "POCL_MAX_WORK_GROUP_SIZE=64");
  EXPECT_EQ(result["counted"], "whole");
  EXPECT_EQ(result["bytes"], 4096);
  EXPECT_EQ(result["flops"], 1024 * (512 * 8 + 6));
  const Json sweep = report("sweep --seconds 0" + launch + "512", "POCL_MAX_WORK_GROUP_SIZE=64");
  EXPECT_NEAR(sweep["roofline"]["flops_per_byte"].get<double>(),
              result["roofline"]["flops_per_byte"].get<double>(), 1e-6);
  EXPECT_TRUE(has(sweep["verdict"]["text"], "of the arithmetic ceiling"));
}

TEST_F(Explain, ADebugBuildOrAnIdleRangeIsNotCalledHealthy) {
  const std::string launch =
      "explain --kernel faults.cl --entry guarded --global 1Mi --local-size 256 --arg "
      "buffer:float:1Mi ";
  // PoCL 7 optimises a debug build too, so the kernel itself sees to the difference.
  write_file(file("slow.cl"), R"(__kernel void guarded(__global float* v, int n) {
#ifndef __OPTIMIZE__
for (int i = 0; i < 40; ++i) v[get_global_id(0)] *= v[get_global_id(0)];
#endif
v[get_global_id(0)] += 1; })");
  const Outcome debug =
      embers(launch + "--kernel slow.cl --arg 1Mi --build debug", "POCL_MAX_WORK_GROUP_SIZE=256");
  EXPECT_TRUE(has(debug.out, "Try the release build"));
  EXPECT_FALSE(has(debug.out, "healthy"));
  const Outcome idle = embers(launch + "--arg 1", "POCL_MAX_WORK_GROUP_SIZE=256");
  EXPECT_TRUE(has(idle.out, "touch no buffer"));
}

TEST_F(Explain, AKernelThatLeavesItsMemoryIsNotTimedAndOneThatRacesIs) {
  for (const auto& [body, id] : {std::pair("v[i] = v[i + 64];", "out-of-range"),
                                 {"tile[l] = i; v[i] = tile[7 - l];", "race"}}) {
    const auto [outcome, result] = explain(body);
    ASSERT_EQ(result["errors"].size(), 1) << body << result["errors"];
    EXPECT_EQ(result["errors"][0]["id"], id);
    EXPECT_EQ(result["errors"][0]["line"], 3);
    EXPECT_EQ(result["ms"].is_null(), result["errors"][0]["id"] != "race");
    EXPECT_EQ(outcome.status, result["ms"].is_null() ? 1 : 0);
  }
}

TEST_F(Explain, WithoutClangItStillMeasuresAndSaysWhatIsMissing) {
  const Json result = report(
      "explain --kernel causes.cl --entry tiny_groups --global 1Mi --local-size 1 --arg "
      "buffer:auto:1Mi",
      "POCL_MAX_WORK_GROUP_SIZE=64 " + without_clang());
  EXPECT_EQ(result["counted"], "none");
  EXPECT_TRUE(has(result["warnings"].dump(), "Install the package clang"));
  EXPECT_EQ(result["findings"].at(0)["id"], "local-size");
}

// As generators and old hands write them.
TEST_F(Explain, ACauseIsTimedWhateverTheLinesLookLike) {
  const std::string tally =
      "kernel void k(global const uint* v, global uint* bins) "
      "{\natomic_inc(&bins[BIN(v[get_global_id(0)])]);\n}\n";
  std::string table = "constant uint classes[] = {";
  for (int i = 0; i < 15'000; ++i) table += "0, 1, ";
  std::string joined = table + "}; uint BIN(uint x) { return classes[x % 30000]; } " + tally;
  std::erase(joined, '\n');
  for (const std::string& source : {"#define BIN(x) (x & 1)\n\n\n#line 1\n" + tally, joined}) {
    write_file(file("k.cl"), source);
    const Json result = report(
        "explain --kernel k.cl --global 64Ki --local-size 8 --arg buffer:uint:64Ki:random --arg "
        "buffer:uint:2",
        up_to_8);
    const Json& first = result["patterns"].at(0);
    EXPECT_EQ(first["id"], "atomics");
    EXPECT_EQ(first["line"], source == joined ? 1 : 6);
    EXPECT_GT(first["gain"], 0);
  }
}

// With neighbours at neighbouring addresses, every walk would end at its first or second link.
TEST_F(Explain, AnExperimentThatEndsTheLoopsSoonerIsNoFinding) {
  write_file(file("k.cl"), R"(kernel void k(global const uint* links, global float* out) {
    uint at = 40000 + get_global_id(0) * 7919 % 25000;
    float sum = at;
    while (at >= 39000) {
      for (int n = 0; n < 20; ++n) sum = sum * sum * 1e-9f + 1;
      at = links[at] - 1 - get_global_id(0) % 200;
    }
    out[get_global_id(0)] = sum;
  })");
  const Json result = report(
      "explain --kernel k.cl --global 1024 --local-size 8 --arg buffer:uint:64Ki:ramp --arg "
      "buffer:float:1024",
      up_to_8);
  const auto is_uncoalesced = [](const Json& entry) { return entry["id"] == "uncoalesced"; };
  EXPECT_TRUE(std::ranges::any_of(result["patterns"], is_uncoalesced)) << result["patterns"];
  EXPECT_TRUE(std::ranges::none_of(result["findings"], is_uncoalesced)) << result["findings"];
}

TEST_F(Explain, NamesTheLineOfAScenesOwnFile) {
  const std::string source =
      edited_kernel("\nfor (int n = 0; n < 8; ++n) p.vx += 1e-30f * pow(fabs(p.x) + n, 0.3f);");
  write_file(file("mine.cl"), source);
  const Json result = report("explain --headless --kernel mine.cl --particles 4096 --size 160x90");
  const Json& first = result["patterns"].at(0);
  EXPECT_EQ(first["id"], "slow-math");
  EXPECT_EQ(first["file"], "mine.cl");
  EXPECT_EQ(first["line"],
            1 + std::ranges::count(source.substr(0, source.find("1e-30f * pow")), '\n'));
}

}  // namespace
}  // namespace embers::test
