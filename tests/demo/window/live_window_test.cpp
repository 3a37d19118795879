// What only the live window does: it keeps time, answers, remembers, and guards against kernels.
#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "measure/stats.hpp"
#include "support/window.hpp"

namespace embers::test {
namespace {

const std::string endless_loop = "for (volatile int n = 0; n >= 0; n ^= 1) p.x += 1.0f;";

TEST_F(Window, TheSceneFollowsTheClockAndNotTheFrames) {
  const auto steps_per_frame = [&](const std::string& arguments) {
    start("--fresh --size 320x180 --ui none --json r.json " + arguments);
    wait_until([&] {
      const Json seen = look();
      return seen["frames"] > 40 && seen["kernels"][0]["ms"]["count"] > 0;
    });
    finish();
    const Json run = Json::parse(read_text(file("r.json")));
    EXPECT_GT(run["kernels"][0]["ms"]["min"], 0);
    const double seconds = run["physics"]["time_s"];
    EXPECT_LT(seconds, run["wall_s"].get<double>() * run["settings"]["speed"].get<double>() + 0.1);
    return 60 * seconds / run["frames"].get<double>();
  };
  EXPECT_GT(steps_per_frame("--fps-limit 15"), 1.5);
  EXPECT_LT(steps_per_frame("--speed 0.02"), 0.8);
}

TEST_F(Window, LeftAloneItCountsEveryFrameButTheFirstFive) {
  start("--size 640x480 --json r.json --csv t.csv");
  finish("sleep 5; xdotool key Escape");
  const std::string table = read_text(file("t.csv"));
  const std::vector<std::string_view> rows = split(trim(table), '\n');
  const std::vector<std::string_view> header = split(rows.at(0), ',');
  ASSERT_EQ(header.back(), "counted");
  const auto column = std::ranges::find(header, "frame_ms") - header.begin();
  std::vector<double> counted;
  for (size_t row = 1; row < rows.size(); ++row) {
    EXPECT_EQ(rows[row].back(), row > 5 ? '1' : '0') << rows[row];
    if (row > 5) counted.push_back(std::stod(std::string(split(rows[row], ',').at(column))));
  }
  std::ranges::sort(counted, std::greater());
  const Json run = Json::parse(read_text(file("r.json")));
  EXPECT_EQ(run["timings_ms"]["frame"]["count"], counted.size());
  counted.resize(divide_up(counted.size(), 100));
  EXPECT_NEAR(run["rates"]["one_percent_low_fps"], 1000 / summarise(counted).mean, 0.01);
}

TEST_F(Window, AnswersWhileAKernelNeverEndsAndStillSavesItsTimings) {
  write_file(file("mine.cl"), edited_kernel("if (get_local_size(0) == 32) " + endless_loop));
  start("--kernel mine.cl --local-size 64 --csv t.csv --ui none");
  const auto panel_is_up = [&] {
    shell("ffmpeg -y -f x11grab -window_id $(cat ../window) -i $DISPLAY -frames:v 1 seen.png");
    return mean_brightness(read_png(file("seen.png")), {14, 660, 370, 682}) > 25;
  };
  EXPECT_FALSE(panel_is_up());
  xdotool("key bracketleft sleep 3 key h");
  wait_until(panel_is_up);
  xdotool("key Escape");
  await_end();
  EXPECT_EQ(read_text(file("../status")), "1\n");
  EXPECT_TRUE(has(log(), "a kernel was still running"));
  EXPECT_TRUE(has(read_text(file("t.csv")), "\n0,20011,64,"));
}

// Most frames leave out what the panel hides, but the one that stands in for them must not.
TEST_F(Window, AnswersWhileAKernelNeverEndsWithTheWholeScene) {
  write_file(file("mine.cl"), edited_kernel("if (get_local_size(0) == 32) " + endless_loop));
  start("--kernel mine.cl --local-size 64");
  xdotool("sleep 1 key bracketleft sleep 3 key h h");
  // The night is darker than the panel, and an unpainted buffer is black.
  wait_until([&] {
    shell("ffmpeg -y -f x11grab -window_id $(cat ../window) -i $DISPLAY -frames:v 1 seen.png");
    const double brightness = mean_brightness(read_png(file("seen.png")), {0, 0, 380, 100});
    return brightness > 2 && brightness < 15;
  });
}

TEST_F(Window, ASavedKernelThatHangsOrFaultsNeverGoesLive) {
  write_file(file("mine.cl"), edited_kernel(""));
  start("--kernel mine.cl");
  const Json first = look();
  write_file(file("mine.cl"), edited_kernel("if (mouse.pull < 0.0f) " + endless_loop));
  await_log("mine.cl did not end in a dry run");
  write_file(file("mine.cl"),
             edited_kernel("*(volatile __global int*)(size_t)(8 + scene.sway) = 1;"));
  await_log("Look for a bad pointer");
  const Json last = look();
  EXPECT_EQ(last["kernel_file"], first["kernel_file"]);
  EXPECT_GT(last["physics"]["time_s"], first["physics"]["time_s"]);
  finish();
  const Outcome at_start = embers("--kernel mine.cl");
  EXPECT_EQ(at_start.status, 2);
  EXPECT_TRUE(has(at_start.err, "in a dry run"));
}

TEST_F(Window, RemembersItsSettingsUnlessTheyCrashed) {
  const std::string memory = "../config/embers/window.json";
  start("--scene flow --preset smoke --set lifetime=60 --glow 2 --local-size 64 --size 900x720");
  press("bracketleft");
  finish();
  const std::string saved = read_text(file(memory));
  EXPECT_EQ(headless("")["settings"]["scene"], "fountain");
  EXPECT_EQ(read_text(file(memory)), saved);

  start("--exposure 1");
  const Json again = look()["settings"];
  for (const auto& [key, value] : Json{
           {"scene", "flow"},
           {"preset", "smoke"},
           {"glow", 2},
           {"local_size", 32},
           {"size", "900x720"},
           {"exposure", 1},
           {"vsync", "on"}}.get<std::map<std::string, Json>>())
    EXPECT_EQ(again[key], value) << key;
  shell("kill -KILL $(cat ../pid)");
  await_end();

  start("");
  const Json after_crash = look()["settings"];
  EXPECT_EQ(after_crash["local_size"], "auto");
  EXPECT_EQ(after_crash["glow"], 2);
  EXPECT_TRUE(has(log(), "The last run crashed"));
  open_tab(Tab::look);
  EXPECT_EQ(click(590, 613)["settings"]["glow"], 1) << "the reset button";
  finish();
}

TEST_F(Window, StartsWhateverIsRemembered) {
  const auto started_with = [&](const std::string& settings, const std::string& outcome,
                                const std::string& arguments = "") {
    std::filesystem::create_directories(file("../config/embers"));
    write_file(
        file("../config/embers/window.json"),
        fmt::format(R"({{"format": 1, "last_run": "{}", "settings": {}}})", outcome, settings));
    start(arguments);
    Json resolved = look()["resolved"];
    finish();
    return resolved;
  };
  EXPECT_EQ(started_with(R"({"local_size": 64})", "closed")["local_size"], 64);
  EXPECT_NE(started_with(R"({"local_size": 64})", "closed", "--fresh")["local_size"], 64);
  EXPECT_EQ(started_with(R"({"build": "debug"})", "crawled")["build"], "release");
  EXPECT_NE(started_with(R"({"local_size": 99999})", "closed")["local_size"], 99999);
  EXPECT_TRUE(has(log(), "were not restored: local size 99999"));
  EXPECT_NE(started_with("{]", "closed")["local_size"], 64);
}

TEST_F(Window, FollowsTheMonitorsScaleUnlessItsSizeIsGiven) {
  const auto size_with = [&](const std::string& arguments) {
    shell("xprop -root -format RESOURCE_MANAGER 8s -set RESOURCE_MANAGER 'Xft.dpi: 120'");
    start(arguments);
    shell("xprop -root -remove RESOURCE_MANAGER");
    Json size = look()["settings"]["size"];
    finish();
    return size;
  };
  EXPECT_EQ(size_with("--fresh"), "1600x900");
  EXPECT_EQ(size_with("--fresh --size 1280x720"), "1280x720");
}

TEST_F(Window, AKeyStartsAndStopsARecording) {
  start("--size 640x480");
  const int first = press("v")["frames"];
  xdotool("windowsize --sync $(cat ../window) 500 500");
  wait_until([&] { return look()["frames"] > first + 5; });
  xdotool("key v");
  await_log(" frames, 60 a second");
  finish();
  EXPECT_EQ(
      shell("ffprobe -v error -show_entries stream=width,height -of csv=p=0 embers-*.mp4").out,
      "640,480\n");
}

}  // namespace
}  // namespace embers::test
