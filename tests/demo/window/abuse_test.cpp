// Signals, full disks, corrupt caches, two instances, and the random walk.
#include <fmt/format.h>

#include <future>
#include <set>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "demo/run/saved_files.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class Abuse : public ProgramTest {
 protected:
  static constexpr const char* endless = "--headless --size 160x90 --particles 1009 --frames 1Gi ";

  // Runs `signals` once the shell's `ready` holds, with Embers as $pid and its messages in ../log.
  // A shell starts its background jobs with SIGINT ignored, which env undoes.
  Outcome interrupt(const std::string& arguments, const std::string& ready,
                    const std::string& signals) const {
    return shell(
        fmt::format("env --default-signal {} {} 2>../log & pid=$!; until {} || ! kill -0 $pid; do "
                    "sleep 0.05; done; {}; wait $pid",
                    built("embers"), arguments, ready, signals));
  }
};

TEST_F(Abuse, ASignalEndsTheDemoCleanlyWithEveryFile) {
  // The last is what `timeout` does.
  for (const char* signals :
       {"kill -INT $pid", "kill -HUP $pid", "kill $pid; sleep 0.01; kill $pid"}) {
    shell("rm -f *");
    const Outcome outcome = interrupt(
        std::string(endless) +
            "--csv t.csv --trace t.json --json r.json --screenshot s.png --save-state s.csv",
        "find -name '*.part' -size +20k | grep -q .", signals);
    EXPECT_EQ(outcome.status, 0) << signals;
    ASSERT_EQ(files(), (std::vector<std::string>{"r.json", "s.csv", "s.png", "t.csv", "t.json"}))
        << signals;
    EXPECT_EQ(std::ranges::count(read_text(file("t.csv")), '\n') - 1,
              Json::parse(read_text(file("r.json")))["frames"]);
    EXPECT_TRUE(Json::accept(read_text(file("t.json"))));
    EXPECT_EQ(read_png(file("s.png")).size, (Size{160, 90}));
  }
}

TEST_F(Abuse, AnInterruptedMeasurementReportsWhatItHasAndSaysSo) {
  for (const auto& [command, stage] :
       {std::pair{"sweep --headless --exhaustive --particles 1009", "ceilings"},
        {"sweep --headless --exhaustive --particles 1009", "Sweeping"},
        {"bench --headless --size 64x64", "ceilings"},
        {"bench --headless --size 64x64", "fountain"},
        {"lab upload --seconds 600 --size 64x64", "Setting up"}}) {
    shell("rm -f r.json ../log");
    const Outcome outcome = interrupt(fmt::format("{} --json r.json", command),
                                      fmt::format("grep -q '{}' ../log", stage), "kill -INT $pid");
    EXPECT_EQ(outcome.status, 1) << command << ", " << stage;
    EXPECT_TRUE(has(outcome.out, "interrupted")) << command;
    EXPECT_TRUE(has_warning(Json::parse(read_text(file("r.json"))), "interrupted")) << command;
    if (!std::string_view(command).starts_with("lab")) continue;
    const Json lab = Json::parse(read_text(file("r.json")));
    EXPECT_EQ(lab["finding"], "") << "it ran to its end";
    EXPECT_FALSE(has(lab.dump(), "no-finish")) << "it went on to its second group";
  }
  EXPECT_EQ(shell("ls ../cache/embers | grep -v ^ceiling-").out, "") << "half a sweep was cached";
}

TEST_F(Abuse, AFullDiskLeavesNoHalfFileAndCostsNoOther) {
  for (const char* name : {"t.csv", "s.png"}) write_file(file(name), "old");
  const Outcome outcome =
      embers(std::string(endless) +
                 "--frames 300 --diagnose off --csv t.csv --trace t.json --screenshot s.png --size "
                 "480x270 --save-state s.csv --json r.json",
             "ROOM=20000 " + stand_in("", {"full_disk"}));
  EXPECT_EQ(outcome.status, 1);
  for (const char* name : {"t.csv", "t.json", "s.png", "s.csv"})
    EXPECT_TRUE(has(outcome.err, fmt::format("{}: No space left on device", name)));
  EXPECT_EQ(files(), (std::vector<std::string>{"r.json", "s.png", "t.csv"}));
  EXPECT_EQ(read_text(file("t.csv")) + read_text(file("s.png")), "oldold");
  EXPECT_EQ(Json::parse(read_text(file("r.json")))["frames"], 300);
}

TEST_F(Abuse, ACorruptCacheIsIgnoredAndThenRebuilt) {
  const std::string few_sizes = "POCL_MAX_WORK_GROUP_SIZE=4";
  const std::string job = " --headless --particles 1009 --size 160x90";
  const auto sweep = [&] { return report("sweep --seconds 0" + job, few_sizes)["best"]; };
  const auto size_in_use = [&] {
    return report("--frames 1 --diagnose off" + job, few_sizes)["resolved"]["local_size"];
  };
  sweep();
  const std::filesystem::path entry =
      file(std::string(trim(shell("ls ../cache/embers/* | grep -v ceiling-").out)));
  write_file(entry, R"({"step": 3})");
  EXPECT_EQ(size_in_use(), 3);
  for (const std::string& junk : {std::string(R"({"step": 3)"), std::string(R"({"step": -3})"),
                                  std::string("[3]"), std::string(), std::string(9000, '\0')}) {
    write_file(entry, junk);
    EXPECT_EQ(size_in_use(), 4) << junk;
  }
  const Json best = sweep();
  EXPECT_EQ(Json::parse(read_text(entry))["step"], best);
}

TEST_F(Abuse, TwoInstancesShareAFolderAndACache) {
  const Outcome outcome = shell(fmt::format(
      "export POCL_MAX_WORK_GROUP_SIZE=4; job='--headless --particles 1009 --size 160x90'; "
      "one() {{ {0} sweep --seconds 0 $job && {0} $job --frames 50 --diagnose off --csv same.csv "
      "--json same.json --save-state $1; }}; "
      "one a.csv & one b.csv && wait $!",
      built("embers")));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(files(), (std::vector<std::string>{"a.csv", "b.csv", "same.csv", "same.json"}));
  EXPECT_TRUE(read_text(file("a.csv")) == read_text(file("b.csv")));
  EXPECT_EQ(std::ranges::count(read_text(file("same.csv")), '\n'), 51);
  EXPECT_TRUE(Json::accept(read_text(file("same.json"))));
  int cached = 0;
  for (const auto& entry : std::filesystem::directory_iterator(file("../cache/embers")))
    cached += Json::accept(read_text(entry.path())) ? 1 : -100;
  EXPECT_EQ(cached, 2);  // the sweep's winners and the ceiling
}

// A lock that vanishes while it is looked at gives the same error as a file in its place.
TEST_F(Abuse, ANameWhoseLockCannotBeMadeIsPassedOver) {
  write_file(file(".shot.png.lock"), "");
  OutputFile shot(file("shot.png"), OutputFile::IfTaken::renumber);
  shot.write("picture");
  EXPECT_EQ(shot.commit(), file("shot-2.png"));
  EXPECT_EQ(read_text(file("shot-2.png")), "picture");
}

TEST_F(Abuse, ScreenshotsOfOneMomentGetNamesOfTheirOwn) {
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(file(""));
  const auto save_many = [](int from) {
    for (int number = from; number < from + 100; ++number) {
      OutputFile shot(name_by_time("png"), OutputFile::IfTaken::renumber);
      shot.write(std::to_string(number));
      shot.commit();
    }
  };
  auto other = std::async(std::launch::async, save_many, 100);
  save_many(0);
  other.get();
  std::filesystem::current_path(before);
  std::set<std::string> contents;
  for (const std::string& name : files()) contents.insert(read_text(file(name)));
  EXPECT_EQ(contents.size(), 200U);
  EXPECT_EQ(files().size(), 200U);
}

using Walk = DisplayTest;

TEST_F(Walk, ThroughEveryControlKeepsTheRulesOfSharing) {
  const Outcome outcome = shell(
      fmt::format("{} {} 80 1 gl-sharing", stand_in("", {"sharing_driver"}), built("random_walk")));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_TRUE(has(outcome.out, "80 changes"));
}

}  // namespace
}  // namespace embers::test
