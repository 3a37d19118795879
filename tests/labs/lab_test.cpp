// The labs, small. Each checks its own variants' output, so "ok" means right.
#include <fmt/format.h>

#include <regex>
#include <utility>

#include "support/jobs.hpp"

namespace embers::test {
namespace {

class Labs : public ProgramTest {
 protected:
  Json lab(const std::string& arguments, const std::string& prefix = "") const {
    Json result = report("lab --seconds 0 " + arguments, prefix);
    EXPECT_TRUE(std::regex_search(result.at("finding").get<std::string>(),
                                  std::regex("[0-9] (µs|ms|s|times|GB/s)")))
        << "no measured figure in: " << result.at("finding");
    for (const Json& variant : result.at("variants")) {
      const bool timed = variant.at("status") == "ok";
      EXPECT_EQ(variant.at("ms").at("count") > 0, timed) << variant;
      EXPECT_EQ(variant.at("reason").get<std::string>().empty(), timed) << variant;
      EXPECT_NE(variant.at("unit"), "");
    }
    return result;
  }

  static std::string named(const Json& result, const std::string& status) {
    std::string names;
    for (const Json& variant : result.at("variants")) {
      if (variant.at("status") == status) names += variant.at("name").get<std::string>() + " ";
    }
    return names;
  }
};

TEST_F(Labs, AreListedAndRefuseWhatIsNotTheirs) {
  const std::string listing = embers("lab").out;
  const Json listed = report("lab");
  std::string names;
  for (const Json& entry : listed["labs"]) {
    names += entry.at("name").get<std::string>() + " ";
    EXPECT_TRUE(has(listing, entry.at("question")));
  }
  EXPECT_EQ(names, "upload image-read launch enqueue corners ");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"uplaod", "Did you mean 'upload'?"},
      {"upload --size 100", "the image's WxH"},
      {"launch --size 1Gi", "at most 64Mi"},
      {"enqueue --threshold 3", "'embers lab corners'"},
      {"corners --threshold 256", "from 0 to 255"},
      {"corners --size 16000x16000", "past the limit"},
      {"launch --frames 3", "not for 'lab'"}};
  expect_refused(cases, "lab ");
}

TEST_F(Labs, UploadTimesEveryWayAndBothMistakes) {
  const Json result = lab("upload --size 333x77");
  EXPECT_EQ(named(result, "skipped"), "");
  for (const char* name : {"image-over-buffer", "buffer-read-pinned", "no-warm-up", "no-finish",
                           "pinned-buffer/1.3 KiB"})
    EXPECT_TRUE(has(named(result, "ok"), name));
  const Json& first = result["variants"][0];
  EXPECT_NEAR(first["rate"].get<double>() * first["ms"]["median"].get<double>() * 1e6, 333 * 77 * 4,
              1e-3);
}

TEST_F(Labs, ImageReadTakesACountThatFillsNoRowOrTile) {
  const Json result = lab("Image_Read --size 40001");
  EXPECT_EQ(result["variants"].size(), 24U);
  EXPECT_EQ(named(result, "skipped"), "");
}

TEST_F(Labs, LaunchEndsAtEmbersOwnKernelAndNamesADebugger) {
  const Json result = lab("launch --particles 400003");
  EXPECT_EQ(named(result, "ok"),
            "first-attempt local-size-64 local-size-128 device-memory whole-vectors fewer-waits "
            "release-build embers ");
  EXPECT_TRUE(has(result["finding"], "No debugger is attached"));
  if (shell("ASAN_OPTIONS=detect_leaks=0 gdb -batch -ex run --args true").status != 0)
    GTEST_SKIP() << "gdb cannot run here";
  EXPECT_TRUE(has(embers("lab launch --size 400003 --seconds 0", "gdb -batch -ex run --args").out,
                  "A debugger is attached, which alone"));
}

TEST_F(Labs, AVariantPastTheDevicesLimitRunsAtItAndSaysSo) {
  const Json result = lab("launch --size 5003", stand_in("small-groups"));
  EXPECT_EQ(named(result, "skipped") + named(result, "failed"), "");
  EXPECT_TRUE(has(result["warnings"].dump(), "work-groups of 64"));
}

TEST_F(Labs, AWrongResultGetsNoTimingAndFailsTheRun) {
  for (const char* name : {"launch --size 5003", "enqueue --size 3", "image-read --size 40001",
                           "corners --size 99x99"}) {
    const Outcome outcome =
        embers(fmt::format("lab {} --seconds 0 --json -", name), stand_in("idle-kernels"));
    EXPECT_EQ(outcome.status, 1) << name;
    const std::string timed = named(Json::parse(outcome.out), "ok");
    EXPECT_TRUE(timed.empty() || timed == "one-cpu-core empty upload ") << timed;
  }
}

TEST_F(Labs, EnqueueRunsItsHostVariantsAnywhereAndShowsItsSource) {
  EXPECT_TRUE(has(named(lab("enqueue --size 50"), "ok"), "merged"));
  const std::string text = embers("lab enqueue --size 3 --seconds 0 --source").out;
  EXPECT_TRUE(has(text, "    __kernel void add("));
  EXPECT_TRUE(has(text, "enqueue_kernel(get_default_queue()"));
}

// .ci/run installs this runtime, the only one at hand with device-side enqueue.
class LabsOnIntel : public Labs {
 protected:
  void SetUp() override {
    if (prefix_.empty()) GTEST_SKIP() << no_intel;
  }

  std::string prefix_ = on_intel();
};

TEST_F(LabsOnIntel, KernelsEnqueueKernels) {
  const Json result = lab("enqueue", prefix_);
  EXPECT_EQ(named(result, "ok"),
            "host-loop one-parent 2-parents 8-parents 40-parents 200-parents 1000-parents "
            "2000-parents merged ");
  EXPECT_EQ(result["variants"][1]["failed_enqueues"], 0);
}

TEST_F(LabsOnIntel, TheOthersSkipNothing) {
  for (const char* name : {"upload --size 333x77", "image-read --size 40001", "launch --size 5003",
                           "corners --size 131x67"}) {
    EXPECT_EQ(named(lab(name, prefix_), "skipped"), "") << name;
  }
}

}  // namespace

}  // namespace embers::test
