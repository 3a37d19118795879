// The real window, driven with xdotool. Screenshots carry the report, so they serve as the probe.
#include "support/window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/error.hpp"
#include "base/files/output_file.hpp"
#include "base/text.hpp"

namespace embers::test {
namespace {

// Clicks are at the places that controls have at 1280x720.

TEST_F(Window, KeysChangeTheLocalSizeBuildAndUi) {
  start("--local-size 64 --json r.json");
  EXPECT_EQ(press("bracketleft")["resolved"]["local_size"], 32);
  EXPECT_EQ(press("bracketright bracketright")["resolved"]["local_size"], 128);
  EXPECT_EQ(press("d")["resolved"]["build"], "debug");
  EXPECT_EQ(press("h")["settings"]["ui"], "overlay");
  EXPECT_EQ(press("c")["settings"]["ui"], "compact");
  EXPECT_EQ(press("c h")["settings"]["ui"], "overlay");
  EXPECT_EQ(press("h F1")["settings"]["ui"], "none");
  press("Escape");  // closes the help, not the window
  finish();
  const Json marks = Json::parse(read_text(file("r.json")))["marks"];
  EXPECT_TRUE(has(marks.dump(), "build release to debug"));
  EXPECT_GT(marks.at(0)["before_ms"]["step"], 0);
}

TEST_F(Window, LiveChangesKeepTheParticles) {
  start("--local-size 64 --renderer points --save-state live.csv");
  press("space r period");
  EXPECT_EQ(click(24, 386)["resolved"]["local_size"], 1);
  press("d");
  press("d period");
  open_tab(Tab::device);
  EXPECT_EQ(click(755, 120)["resolved"]["interop"], "copy");
  press("period");
  open_tab(Tab::kernel);
  EXPECT_EQ(click(740, 101)["resolved"]["renderer"], "splat");
  press("period");
  xdotool("windowsize --sync $(cat ../window) 900 700");
  EXPECT_EQ(look()["settings"]["size"], "900x700");
  finish();
  headless("--frames 4 --interop copy --save-state straight.csv");
  EXPECT_TRUE(read_text(file("live.csv")) == read_text(file("straight.csv")));
}

TEST_F(Window, TheParticlesMoveWithTheDeviceAndTheLayout) {
  const std::string two_devices = "POCL_DEVICES='basic pthread'";
  start("--device 0 --save-state moved.csv", two_devices);
  press("space r");
  xdotool("mousedown 3");  // a dent that a fresh set-up would not have
  const Json before = press("period");
  xdotool("mouseup 3");
  open_tab(Tab::kernel);
  EXPECT_EQ(click(730, 74)["resolved"]["state"], "compact");
  open_tab(Tab::device);
  EXPECT_NE(click(409, 94)["device"]["name"], before["device"]["name"]);
  finish();

  start("--fresh --device 0 --save-state stayed.csv", two_devices);
  press("space r");
  xdotool("mousedown 3");
  press("period");
  xdotool("mouseup 3");
  finish();
  const auto first_speed = [&](const char* name) {
    const std::string rows = read_text(file(name));
    return std::stod(std::string(split(split(rows, '\n').at(1), ',').at(3)));
  };
  headless("--frames 1 --save-state free.csv");
  EXPECT_NEAR(first_speed("moved.csv"), first_speed("stayed.csv"), 2e-5);
  EXPECT_GT(std::abs(first_speed("moved.csv") - first_speed("free.csv")), 1e-2);
}

TEST_F(Window, ARefusedChangeIsExplainedAndTheSceneGoesOn) {
  start("--local-size 64");
  EXPECT_EQ(type_into(150, 364, "24")["resolved"]["local_size"], 24);
  EXPECT_EQ(type_into(150, 364, "99999")["resolved"]["local_size"], 24);
  EXPECT_TRUE(has(log(), "local size 99999 is more than"));
  open_tab(Tab::kernel);
  EXPECT_EQ(type_into(600, 128, "-Dadvance=")["settings"]["build_options"], "");
  EXPECT_TRUE(has(log(), "do not build"));
  open_tab(Tab::scene);
  const Json refused = type_into(550, 94, "60Gi");
  EXPECT_EQ(refused["resolved"]["particles"], 20011);
  const Json accepted = type_into(550, 94, "5k");
  EXPECT_EQ(accepted["resolved"]["particles"], 5000);
  EXPECT_GT(accepted["frames"], refused["frames"]);
  finish();
}

TEST_F(Window, AnAllocationThatFailsAtFirstUseLeavesTheSceneRunning) {
  start("--save-state live.csv", stand_in("lazy-allocation"));
  press("space r period");
  open_tab(Tab::scene);
  EXPECT_EQ(type_into(550, 94, "1Mi")["resolved"]["particles"], 20011);
  EXPECT_TRUE(has(log(), "CL_MEM_OBJECT_ALLOCATION_FAILURE (-4). Try fewer particles"));
  press("period");
  finish();
  headless("--frames 2 --save-state straight.csv");
  EXPECT_TRUE(read_text(file("live.csv")) == read_text(file("straight.csv")));
}

TEST_F(Window, ARestartThatFailsLeavesTheSceneRunning) {
  start("--save-state live.csv", stand_in("told-no-memory"));
  press("space r period");
  shell("touch ../no-memory");
  press("r period");
  EXPECT_TRUE(has(log(), "Not restarted"));
  finish("rm ../no-memory; xdotool key Escape");
  headless("--frames 2 --save-state straight.csv");
  EXPECT_TRUE(read_text(file("live.csv")) == read_text(file("straight.csv")));
}

TEST_F(Window, TheMouseMovesTheCameraAndPullsTheParticles) {
  start("--camera 0,10,15,0,3,0 --save-state pulled.csv");
  press("space r");
  const auto drag = [&](int button, int x) {
    xdotool(fmt::format("mousedown {}", button));
    look();
    point(x, 560);
    xdotool(fmt::format("mouseup {}", button));
    return look()["settings"]["camera"];
  };
  EXPECT_EQ(drag(1, 720)[0], 45);
  EXPECT_LT(drag(2, 800)[3], -0.1);
  xdotool("click 4");
  EXPECT_EQ(look()["settings"]["camera"][2], 13.5);
  xdotool("mousedown 3");
  press("period");
  xdotool("mouseup 3");
  finish();
  headless("--frames 1 --save-state free.csv");
  EXPECT_FALSE(read_text(file("pulled.csv")) == read_text(file("free.csv")));
}

TEST_F(Window, ScenesSwitchAndKeepTheirOwnSettings) {
  start("--scene flow --set lifetime=60 --size 1100x720 --refine off");
  xdotool("click --repeat 2 --delay 120 1");
  wait_until([&] { return look()["settings"]["wells"].is_array(); });
  const Json flow = look()["settings"];
  EXPECT_EQ(flow["wells"].at(0).at(3), 1);

  EXPECT_EQ(press("3")["physics"]["variant"], "tree");
  open_tab(Tab::scene);
  EXPECT_EQ(click(660, 179)["physics"]["variant"], "fast");
  const Json before = press("space");
  const Json naive = click(530, 179);
  EXPECT_EQ(naive["physics"]["variant"], "naive");
  EXPECT_EQ(naive["coverage"], before["coverage"]) << "the bodies were not kept";
  press("space");
  click(90, 44);
  EXPECT_EQ(click(90, 133)["kernels"][0]["name"], "collide");
  wait_until([&] { return look()["readings"].contains("contacts_per_sphere"); });
  EXPECT_EQ(press("1")["settings"]["particles"], "auto");
  open_tab(Tab::scene);
  EXPECT_EQ(press("2")["settings"], flow);
  finish();
}

TEST_F(Window, ThePointerMovesTheSunAndTheFocusAndAPauseRefines) {
  start("--preset dust --ui none --size 640x360");
  point(320, 200);
  xdotool(
      "keydown ctrl mousedown 1 sleep 0.4 mousemove_relative 60 0 sleep 0.4 mouseup 1 keyup ctrl");
  wait_until([&] { return look()["settings"]["sun"].is_array(); });
  const Json moved = look()["settings"];
  EXPECT_NEAR(moved["sun"][0].get<double>(), -85 + 30, 1);
  EXPECT_EQ(moved["camera"], "auto");
  EXPECT_EQ(moved["focus"], "auto");
  EXPECT_LT(click(300, 270)["settings"]["focus"].get<double>(), 0.95) << "the near rim";

  press("space");
  const Picture early = read_png(file("last.png"));
  Picture latest = early;
  wait_until([&] {
    look();
    const Picture before = std::exchange(latest, read_png(file("last.png")));
    return before.rgb == latest.rgb;
  });
  EXPECT_GT(mean_difference(early, latest), 0.05);
  press("period");
  EXPECT_NE(read_png(file("last.png")).rgb, latest.rgb);
  finish();
}

TEST_F(Window, TheSearchSettlesOnACount) {
  start("--size 800x720 --renderer splat");
  open_tab(Tab::scene);
  click(640, 121);
  EXPECT_NO_THROW(await_log("60 fps")) << look()["marks"];
  const Json result = look();
  EXPECT_NE(result["resolved"]["particles"], 20011);
  EXPECT_TRUE(has(log(), "No count holds") ||
              has(log(), format_count(result["resolved"]["particles"]) + " particles hold"));
  finish();
}

TEST_F(Window, TheVerdictComesWhenAskedAndItsButtonFollowsIt) {
  start("--particles 256Ki --build debug");
  xdotool("key w");
  wait_until([&] { return !look()["verdict"]["try"].is_null(); });
  EXPECT_TRUE(has(look()["verdict"]["text"], "Try the release build: a frame took"));
  // The button's place depends on the text above it. It has the colour of the open page's.
  const Picture shot = read_png(file("last.png"));
  const auto red_at = [&](size_t y) { return shot.rgb.at(3 * (y * 1280 + 420)); };
  int y = 250;
  while (red_at(y) != red_at(20) || red_at(y + 12) != red_at(20)) ++y;
  const Json after = click(590, y + 6);
  ASSERT_EQ(after["resolved"]["build"], "release");
  EXPECT_EQ(after["marks"].back()["label"], "build debug to release");
  finish();
}

TEST_F(Window, AClickOnTheGraphOpensThatFramesTimeline) {
  start("--refine off");
  const auto card_brightness = [&] {
    return mean_brightness(read_png(file("last.png")), {600, 594, 1000, 610});
  };
  press("space");
  const double before = card_brightness();
  click(300, 200);
  EXPECT_GT(std::abs(card_brightness() - before), 15);
  press("Escape");  // closes the timeline, not the window
  EXPECT_NEAR(card_brightness(), before, 2);
  finish();
}

TEST_F(Window, AKernelHasOneVerdictWhicheverWayItIsAskedFor) {
  write_file(file("mine.cl"), edited_kernel(busy_loop("100")));
  start("--kernel mine.cl --local-size 32", "POCL_MAX_WORK_GROUP_SIZE=32");
  xdotool("key w");
  wait_until([&] { return !look()["remedies"].is_null(); });
  const Json asked_why = look()["verdict"];
  xdotool("key e");
  wait_until([&] { return look().contains("explanation"); });
  const Json both = look();
  EXPECT_EQ(both["explanation"]["verdict"]["bound"], asked_why["kernel_bound"]);
  EXPECT_TRUE(has(both["verdict"]["text"], both["explanation"]["verdict"]["text"]));
  finish("xdotool key Escape Escape");
}

TEST_F(Window, TheSlowLinesAreMarkedAndFollowASave) {
  const std::string costly =
      "for (int n = 0; n < 8; ++n) p.vx += 1e-30f * pow(fabs(p.x) + n, 0.3f);";
  write_file(file("mine.cl"), edited_kernel(costly));
  start("--kernel mine.cl --particles 32Ki");  // enough for its kernel to be the slowest
  const auto marked_line = [&] {
    return look().value("/explanation/patterns/0/line"_json_pointer, 0);
  };
  xdotool("key e");
  int line = 0;
  wait_until([&] { return (line = marked_line()) > 0; });
  write_file(file("mine.cl"), edited_kernel("\n\n" + costly));
  wait_until([&] { return marked_line() == line + 2; });
  EXPECT_GT(press("Escape")["frames"], 0) << "the first Escape only closes the source";
  finish();
}

TEST_F(Window, TheSlowLinesOfferAFixOfTheUsersOwnFile) {
  const std::string own =
      edited_kernel("for (int n = 0; n < 8; ++n) p.vx += 1e-9f * pow(p.x + n, 3.0f);");
  write_file(file("mine.cl"), own);
  start("--kernel mine.cl --particles 32Ki");
  xdotool("key e");
  wait_until([&] { return look().contains("explanation"); });
  // The button shows once every kernel has been explained.
  Json seen;
  wait_until([&] { return (seen = click(800, 21)).contains("fix"); });
  ASSERT_FALSE(seen["fix"].is_null()) << seen["no_fix"];
  EXPECT_EQ(seen["fix"]["steps"][0]["file"], "mine.cl");
  press("Escape");
  finish();
  EXPECT_EQ(read_text(file("mine.cl")), own);
  write_file(file("p.patch"), seen["fix"]["diff"].get<std::string>());
  EXPECT_EQ(shell("! patch -p1 <p.patch | grep offset && ! grep -q 'pow(p.x' mine.cl").status, 0);
}

TEST_F(Window, ASweepRunsBesideTheFramesAndAClickAppliesASize) {
  write_file(file("opt.cl"), edited_kernel(busy_loop("get_local_size(0) == 48 ? 10 : 100")));
  const std::string job = "--kernel opt.cl --particles 12Ki ";
  start(job + "--save-state live.csv", "POCL_MAX_WORK_GROUP_SIZE=64");
  press("space r period");
  open_tab(Tab::sweep);
  const Json during = click(590, 21);
  EXPECT_EQ(during["resolved"]["local_size"], 64);
  wait_until([&] { return look()["resolved"]["local_size"] == 48; });
  EXPECT_EQ(look()["sweeps"][0]["best"], 48);
  EXPECT_EQ(click(478, 200)["settings"]["local_size"], "driver");
  finish();
  headless(job + "--frames 1 --save-state straight.csv");
  EXPECT_TRUE(read_text(file("live.csv")) == read_text(file("straight.csv")));
}

TEST_F(Window, AKernelIsReloadedOnSaveAndABrokenOneLeavesTheLastRunning) {
  write_file(file("lift.h"), "#define LIFT 1.0f\n");
  write_file(file("mine.cl"), "#include \"lift.h\"\n" + edited_kernel("p.y = LIFT; return p;"));
  start("--kernel mine.cl --save-state end.csv");
  const Json first = look();
  shell("echo 'syntax error' >>lift.h");
  await_log("lift.h:2:");
  EXPECT_EQ(look()["kernel_file"], first["kernel_file"]);
  shell("mv mine.cl mine.cl~");
  await_log("cannot read mine.cl");
  shell("echo '#define LIFT 7.25f' >new && mv new lift.h && cp mine.cl~ mine.cl");
  await_log("Reloaded mine.cl");
  const Json mark = look()["marks"].back();
  EXPECT_EQ(mark["label"], "mine.cl v1 to v3");
  EXPECT_GT(mark["before_ms"]["step"], 0);
  finish();
  EXPECT_TRUE(has(read_text(file("end.csv")).substr(0, 100), ",7.25,"));
}

TEST_F(Window, ResultsAreCopiedAndABaselineIsPinned) {
  start("--tab timings --local-size 64 --set gravity=3 --build-options=\"-DA='*' -DB=\\$x\"");

  const Json shown = click(720, 47);
  const std::string line = shell("xclip -o -selection clipboard").out;
  ASSERT_TRUE(line.starts_with("embers "));
  const Json again = report(line.substr(7) + " --headless --frames 0 --diagnose off");
  EXPECT_EQ(again["resolved"], shown["resolved"]);
  EXPECT_EQ(Json::diff(again["physics"], shown["physics"]).size(), 1U) << "all but the time";
  EXPECT_NE(again["physics"]["time_s"], shown["physics"]["time_s"]);
  EXPECT_EQ(again["settings"]["build_options"], "-DA='*' -DB=$x");
  click(590, 47);
  const std::string post = shell("xclip -o -selection clipboard").out;
  EXPECT_TRUE(has(post, "\n    " + line + "\n"));
  EXPECT_TRUE(has(post, "| step (device) |"));

  const auto baseline_pixels = [&] {
    const Picture shot = read_png(file("last.png"));
    int count = 0;
    for (int y = 120; y < 276; ++y) {
      for (int x = 70; x < 370; ++x)
        count +=
            shot.rgb.at(3 * (y * 1280 + x)) == 126 && shot.rgb.at(3 * (y * 1280 + x) + 2) == 255
                ? 1
                : 0;
    }
    return count;
  };
  EXPECT_EQ(baseline_pixels(), 0);
  click(450, 47);
  look();
  EXPECT_GT(baseline_pixels(), 200);
  finish();
}

TEST_F(Window, ALabCanBeCancelledAndRunAgain) {
  start("");
  open_tab(Tab::labs);
  click(440, 215);
  click(590, 259);
  open_tab(Tab::labs);
  open_tab(Tab::labs);
  click(590, 259);  // long before the default picture is done
  type_into(600, 286, "300x200");
  click(590, 259);
  wait_until([&] { return look().contains("last_lab"); });
  look();
  const Json lab = look()["last_lab"];
  EXPECT_TRUE(has(lab["subject"], "300x200"));
  EXPECT_GT(lab["corners"], 0);
  EXPECT_GT(mean_brightness(read_png(file("last.png")), {1000, 200, 1250, 300}),
            50);    // the picture
  press("Escape");  // closes the results, not the window
  finish();
}

TEST_F(Window, ShowsTheSameFrameAsHeadless) {
  const std::string settings =
      "--particles 20011 --frames 5 --size 400x300 --ui none --renderer splat --screenshot ";
  report(settings + "window.png");
  report(settings + "headless.png --headless", "env -u DISPLAY");
  EXPECT_LT(mean_difference(read_png(file("window.png")), read_png(file("headless.png"))), 0.01);
}

TEST_F(Window, SigtermEndsCleanlyWithItsFiles) {
  start("--json r.json --csv t.csv");
  finish("kill -TERM $(cat ../pid)");
  EXPECT_EQ(files(), (std::vector<std::string>{"last.png", "r.json", "t.csv"}));
}

TEST_F(Window, SharingKeepsItsRulesThroughLiveChanges) {
  start("--local-size 64", stand_in("small-groups", {"sharing_driver", "bad_driver"}));
  EXPECT_EQ(press("bracketright")["resolved"]["local_size"], 64);
  EXPECT_TRUE(has(log(), "the driver refused local size 128 with CL_INVALID_WORK_GROUP_SIZE"));
  open_tab(Tab::device);
  EXPECT_EQ(click(755, 120)["resolved"]["interop"], "copy");
  EXPECT_EQ(click(505, 120)["resolved"]["interop"], "gl-sharing");
  open_tab(Tab::kernel);
  EXPECT_EQ(click(630, 101)["resolved"]["renderer"], "points");
  open_tab(Tab::scene);
  EXPECT_EQ(click(750, 94)["resolved"]["particles"], 40022);
  finish();
}

}  // namespace
}  // namespace embers::test
