// gl-sharing, against the stand-in driver.
#include <fmt/format.h>

#include "support/program.hpp"

namespace embers::test {
namespace {

class Sharing : public DisplayTest {
 protected:
  static std::string driver(const std::string& mode = "") {
    return stand_in(mode, {"sharing_driver"});
  }
  static constexpr const char* small = "--particles 20011 --frames 6 --size 320x200 --ui none";

  std::string why_auto_passed_it_over(const std::string& mode) const {
    const Json result = report(small, driver(mode));
    EXPECT_EQ(result["resolved"]["interop"], "mapped");
    return result["interop_paths"][0]["reason"];
  }
};

TEST_F(Sharing, AutoTakesItAndItGivesWhatCopyGives) {
  for (const char* renderer : {"points", "splat"}) {
    const auto run = [&](const std::string& path, const std::string& prefix) {
      return report(
          fmt::format("{0} --renderer {1} --interop {2} --screenshot {2}.png --save-state {2}.csv",
                      small, renderer, path),
          prefix);
    };
    EXPECT_EQ(run("auto", driver())["resolved"]["interop"], "gl-sharing");
    run("copy", "");
    EXPECT_TRUE(read_text(file("auto.csv")) == read_text(file("copy.csv")));
    EXPECT_EQ(mean_difference(read_png(file("auto.png")), read_png(file("copy.png"))), 0);
  }
}

TEST_F(Sharing, TheMinimalExampleSharesOrElseCopies) {
  const Outcome copying = shell(built("minimal_interop") + " --frames 2");
  const Outcome sharing =
      shell(fmt::format("{} {} --frames 2", driver(), built("minimal_interop")));
  EXPECT_TRUE(copying.status == 0 && has(copying.out, "is copied")) << copying.err;
  EXPECT_TRUE(sharing.status == 0 && has(sharing.out, "is shared")) << sharing.err;
}

TEST_F(Sharing, UsesEglPropertiesOffScreen) {
  EXPECT_EQ(report(fmt::format("{} --headless", small), driver())["resolved"]["interop"],
            "gl-sharing");
}

TEST_F(Sharing, AutoSurvivesADriverThatListsItAndRefuses) {
  EXPECT_TRUE(has(why_auto_passed_it_over("refuse"), "(-1000)"));
}
TEST_F(Sharing, AutoSurvivesADriverThatCrashes) {
  EXPECT_TRUE(has(why_auto_passed_it_over("crash"), "crashed"));
}
TEST_F(Sharing, AutoSurvivesADriverThatExits) {
  EXPECT_TRUE(has(why_auto_passed_it_over("exit"), "with status 0"));
}
TEST_F(Sharing, AutoSurvivesADriverThatHangs) {
  EXPECT_TRUE(has(why_auto_passed_it_over("hang"), "hung"));
}
TEST_F(Sharing, AutoSurvivesADriverThatWritesNothing) {
  EXPECT_TRUE(has(why_auto_passed_it_over("silent"), "does not see"));
}

TEST_F(Sharing, TheStandInCatchesEachMisuse) {
  EXPECT_EQ(shell(fmt::format("{} {} nothing", driver(), built("misuse"))).status, 0);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"kernel", "outside acquire and release"},
      {"draw", "GL drew"},
      {"no-cl-wait", "GL drew"},
      {"no-gl-finish", "without glFinish"},
      {"resize", "glBufferData"},
      {"delete", "deleted before"},
      {"close", "outlives"}};
  for (const auto& [misuse, complaint] : cases) {
    const Outcome outcome = shell(fmt::format("{} {} {}", driver(), built("misuse"), misuse));
    EXPECT_EQ(outcome.status, 70) << misuse;
    EXPECT_TRUE(has(outcome.err, complaint)) << misuse;
  }
}

}  // namespace
}  // namespace embers::test
