// `embers fix`, as a user runs it, and the patches that it writes.
#include "base/files/output_file.hpp"
#include "kernel/fix/patch.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

// On any CPU, pow() is far slower than a product.
constexpr const char* cubes =
    R"(kernel void cubes(global const float* in, global float* out, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;
  out[i] = pow(in[i], 3.0f);  // Cube it.
}
)";
constexpr const char* cubes_launch =
    "--global 16Ki --local-size 64 --arg buffer:float:16Ki:random --arg buffer:float:16Ki --arg "
    "16001 ";

using Fixing = JobTest;

TEST_F(Fixing, HandsBackAPatchASourceAndAJobThatHold) {
  write_file(file("mine.cl"), cubes);
  const Outcome outcome = embers(std::string("fix --kernel mine.cl --seconds 0 --patch p.patch "
                                             "--write new.cl --save-job new.json --json r.json ") +
                                 cubes_launch);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(has(outcome.out, "+  out[i] = in[i] * in[i] * in[i];  // Cube it."));
  EXPECT_TRUE(has(outcome.out, "not bit for bit"));
  const Json fix = Json::parse(read_text(file("r.json")))["fix"];
  EXPECT_EQ(fix["steps"][0]["id"], "whole-powers");
  EXPECT_EQ(fix["steps"][0]["line"], 4);
  EXPECT_EQ(fix["exact"], false);
  EXPECT_EQ(fix["global"], Json::array({16384}));
  EXPECT_NEAR(fix["gain"].get<double>() * fix["after_ms"].get<double>(),
              fix["before_ms"].get<double>(), 1e-6);
  EXPECT_TRUE(has(fix["checked"], "on fresh data with n = "));
  EXPECT_EQ(read_text(file("mine.cl")), cubes);
  EXPECT_EQ(shell("patch -p1 <p.patch && cmp mine.cl new.cl").status, 0);
  EXPECT_TRUE(has(read_text(file("new.json")), "in[i] * in[i] * in[i]"));
}

TEST_F(Fixing, ExactLeavesOutWhatRounds) {
  write_file(file("mine.cl"), cubes);
  const Json found =
      report(std::string("fix --kernel mine.cl --exact --seconds 0 ") + cubes_launch);
  for (const Json& tried : found["tried"]) EXPECT_NE(tried["id"], "whole-powers");
  EXPECT_TRUE(found["fix"].is_null() || found["fix"]["exact"] == true);
}

// The product is faster, but its rounding decides a bit of the output.
TEST_F(Fixing, TurnsDownAFasterVersionWhoseResultsDiffer) {
  write_file(file("mine.cl"),
             "kernel void k(global const float* in, global int* out) { const int i = "
             "get_global_id(0); out[i] = as_int(pow(in[i], 4.0f)) & 1; }");
  const Json found = report(
      "fix --kernel mine.cl --seconds 0 --global 16Ki --arg "
      "buffer:float:16Ki:random --arg buffer:int:16Ki");
  EXPECT_EQ(found["tried"][0]["id"], "whole-powers");
  EXPECT_TRUE(has(found["tried"][0]["rejected"], "differ"));
  EXPECT_FALSE(has(found["fix"].dump(), "whole-powers"));
}

TEST_F(Fixing, OffersNothingForAKernelWithAnError) {
  write_file(file("mine.cl"), cubes);
  const auto [outcome, found] = attempt(
      "fix --kernel mine.cl --patch p.patch --global 64 --arg buffer:float:60:random --arg "
      "buffer:float:64 --arg 64");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(found["fix"].is_null());
  EXPECT_TRUE(has(found["no_fix"], "error at mine.cl:4"));
  EXPECT_FALSE(std::filesystem::exists(file("p.patch")));
}

TEST_F(Fixing, RefusesWhatItCannotDo) {
  expect_refused(
      {{"", "--kernel F.cl and --global"},
       {"--kernel causes.cl --global 4 --write causes.cl", "is an input of this command"},
       {"--kernel causes.cl --global 4 --exact --lossy", "cannot go with --exact"},
       {"--scene flow", "--scene is for"}},
      "fix ");
}

TEST_F(Fixing, AnInterruptKeepsTheBestSoFar) {
  write_file(file("mine.cl"), cubes);
  const Outcome outcome = shell(
      fmt::format("{} fix --kernel mine.cl --seconds 600 --json r.json {} 2>log & until grep -q "
                  "Trying log || ! kill -0 $!; do sleep 0.02; done; kill -TERM $!; wait $!",
                  built("embers"), cubes_launch));
  EXPECT_EQ(outcome.status, 0) << read_text(file("log"));
  const Json found = Json::parse(read_text(file("r.json")));
  EXPECT_TRUE(has_warning(found, "interrupted"));
  EXPECT_EQ(found["fix"]["steps"][0]["id"], "whole-powers");
}

TEST_F(Fixing, SharesALoopOutAndGivesTheLaunch) {
  const Json fix = report(
      "fix --kernel fixable.cl --entry dense_layer --global 256x256 --arg buffer:float:64Ki:random "
      "--arg buffer:float:64Ki:random "
      "--arg buffer:float:256:random --arg buffer:float:64Ki --arg 253 --arg 256 --save-job "
      "new.json")["fix"];
  ASSERT_FALSE(fix.is_null());
  for (const Json& step : fix["steps"]) EXPECT_GE(step["gain"], 1.05);
  EXPECT_EQ(embers("explain --job new.json").status, 0);
}

using Patches = ProgramTest;

std::string replaced(std::string text, const std::string& part, const std::string& other) {
  return text.replace(text.find(part), part.size(), other);
}

TEST_F(Patches, KeepEachFilesOwnBytes) {
  const std::string mark = "\xEF\xBB\xBF";
  std::filesystem::create_directory(file("my lib"));
  for (const std::string tool : {"patch --binary -p1 <", "git apply "}) {
    write_file(file("my lib/help.h"),
               "#pragma once\n\nfloat help() {\n  return 1; // caf\xE9\n}\n");
    write_file(file("k.cl"), mark +
                                 "kernel void k(global float* v);\r\n#include \"my "
                                 "lib/help.h\"\r\nkernel void k(global float* v) { *v = help(); }");
    const KernelFile kernel = load_kernel_file(file("k.cl"));
    const Patch patch(
        kernel, replaced(replaced(replaced(kernel.source, "kernel void", "// First.\nkernel void"),
                                  "return 1", "return 2"),
                         "*v = help();", "\n  *v = -help();\n"));
    EXPECT_EQ(patch.folder(), std::filesystem::absolute(file("k.cl")).parent_path());
    write_file(file("p.patch"), patch.diff());
    const Outcome outcome = shell(tool + "p.patch");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_EQ(read_text(file("my lib/help.h")),
              "#pragma once\n\nfloat help() {\n  return 2; // caf\xE9\n}\n");
    EXPECT_EQ(read_text(file("k.cl")),
              mark +
                  "// First.\r\nkernel void k(global float* v);\r\n#include \"my "
                  "lib/help.h\"\r\nkernel void k(global float* v) { \r\n  *v = -help();\r\n }\r\n");
  }
}

TEST_F(Patches, AreToTheSourceWhereItsFileHasChanged) {
  write_file(file("k.cl"), cubes);
  const KernelFile kernel = load_kernel_file(file("k.cl"));
  write_file(file("k.cl"), replaced(cubes, "Cube it", "Raise it"));
  const Patch patch(kernel, replaced(kernel.source, "3.0f", "2.0f"));
  EXPECT_FALSE(patch.is_for_files());
  EXPECT_EQ(patch.fixed_source("new.cl"), replaced(cubes, "3.0f", "2.0f"));
}

}  // namespace
}  // namespace embers::test
