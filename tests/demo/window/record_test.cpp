#include <fmt/format.h>

#include "base/files/output_file.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

using Recording = ProgramTest;

TEST_F(Recording, HasEveryFrameAndEndsOnTheLastPicture) {
  for (const auto& [name, facts] : {std::pair{"a:b.mp4", "h264,322,182,60/1,12\n"},
                                    {"b.WEBM", "vp9,322,182,60/1,12\n"},
                                    {"c%d.gif", "gif,321,181,50/1,12\n"}}) {
    headless(fmt::format("--size 321x181 --frames 12 --ui none --screenshot last.png --record '{}'",
                         name));
    shell(fmt::format("mv '{}' video", name));
    EXPECT_EQ(shell("ffprobe -v error -count_frames -of csv=p=0 -show_entries "
                    "stream=codec_name,width,height,r_frame_rate,nb_read_frames video")
                  .out,
              facts);
    shell("ffmpeg -y -i video -vf format=rgb24,crop=321:181:0:0 -update 1 seen.png");
    const Picture shot = read_png(file("last.png"));
    const double light = mean_brightness(shot, {0, 0, 321, 181});
    EXPECT_LT(mean_difference(read_png(file("seen.png")), shot), light / 3) << name;
  }
  EXPECT_EQ(files(), (std::vector<std::string>{"last.png", "seen.png", "video"}));
}

TEST_F(Recording, NamesWhatIsWrong) {
  expect_refused({{"--record a.avi", ".mp4, .webm or .gif"},
                  {"--record no/a.mp4", "cannot write"},
                  {"--record a.gif --frames 9999", "1500 frames at most"},
                  {"--record a.gif --frames 0", "at least one"}},
                 "--headless ");
  const Outcome missing = embers("--headless --record a.mp4", "PATH=/nowhere");
  EXPECT_EQ(missing.status, 1);
  EXPECT_TRUE(has(missing.err, "apt install ffmpeg"));
}

TEST_F(Recording, ThatFailsCostsNeitherTheOldFileNorTheReport) {
  write_file(file("ffmpeg"), "#!/bin/sh\necho No space left >&2; exit 1\n");
  write_file(file("a.mp4"), "old");
  shell("chmod +x ffmpeg");
  const Outcome outcome =
      embers("--headless --frames 5 --particles 999 --record a.mp4 --json r.json --diagnose off",
             "PATH=$PWD:$PATH");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "No space left"));
  EXPECT_EQ(read_text(file("a.mp4")), "old");
  EXPECT_EQ(files(), (std::vector<std::string>{"a.mp4", "ffmpeg", "r.json"}));
}

}  // namespace
}  // namespace embers::test
