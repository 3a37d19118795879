// The corners lab against OpenCV, and the pictures that it takes.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <random>
#include <utility>

#include "base/error.hpp"
#include "base/files/output_file.hpp"
#include "labs/corners/grey_picture.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class Corners : public ProgramTest {
 protected:
  void write_noise(const std::string& name, int width, int height,
                   const std::function<int(unsigned)>& shade) const {
    std::string bytes = fmt::format("P5\n{} {}\n255\n", width, height);
    std::minstd_rand random(width);
    for (int i = 0; i < width * height; ++i) bytes += static_cast<char>(shade(random() >> 8));
    write_file(file(name), bytes);
  }

  std::string refusal(const std::string& bytes) const {
    write_file(file("picture"), bytes);
    const Outcome outcome = embers("lab corners --image picture --save-corners c.csv");
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_FALSE(std::filesystem::exists(file("c.csv")));
    return outcome.err;
  }
};

TEST_F(Corners, EveryVariantFindsExactlyOpenCvs) {
  if (shell("test -x " + built("opencv_fast")).status != 0)
    GTEST_SKIP() << "OpenCV is not installed";
  write_noise("grain.pgm", 203, 101, [](unsigned bits) { return bits % 256; });
  write_noise("stark.pgm", 64, 33,
              [](unsigned bits) { return bits % 5 == 0 ? 255 : bits / 5 % 2; });
  write_noise("dark.pgm", 129, 30,
              [](unsigned bits) { return bits % 5 == 0 ? 0 : 255 - bits / 5 % 2; });
  write_noise("ring.pgm", 7, 7, [n = 0](unsigned) mutable { return n++ == 24 ? 200 : 10; });
  write_noise("thin.pgm", 6, 40, [](unsigned bits) { return bits % 256; });
  write_noise("flat.pgm", 70, 5, [](unsigned bits) { return bits % 256; });
  write_noise("dot.pgm", 1, 1, [](unsigned) { return 9; });
  struct Trial {
    std::string picture;
    int threshold;
    bool has_corners;
  };
  const std::vector<Trial> trials{
      {"grain.pgm", 0, true},   {"grain.pgm", 20, true},   {"grain.pgm", 130, true},
      {"stark.pgm", 253, true}, {"stark.pgm", 255, false}, {"dark.pgm", 253, true},
      {"dark.pgm", 0, true},    {"ring.pgm", 189, true},   {"ring.pgm", 190, false},
      {"thin.pgm", 0, false},   {"flat.pgm", 0, false},    {"dot.pgm", 0, false},
      {"611x397", 20, true}};
  for (const auto& [picture, threshold, has_corners] : trials) {
    SCOPED_TRACE(fmt::format("{} at {}", picture, threshold));
    const Json result =
        report(fmt::format("lab corners --seconds 0 --save-corners c.csv --threshold {} --{} {}",
                           threshold, picture.ends_with(".pgm") ? "image" : "size", picture));
    for (const Json& variant : result["variants"]) EXPECT_EQ(variant["status"], "ok") << variant;
    EXPECT_EQ(result["corners"] > 0, has_corners);
    EXPECT_TRUE(read_text(file("c.csv")) ==
                shell(fmt::format("{} {} {}", built("opencv_fast"), picture, threshold)).out);
  }
}

TEST_F(Corners, AreMarkedOnThePicture) {
  write_noise("ring.pgm", 7, 9, [n = 0](unsigned) mutable { return n++ == 24 ? 200 : 30; });
  report("lab corners --seconds 0 --image ring.pgm --screenshot s.png");
  const Picture marked = read_png(file("s.png"));
  EXPECT_EQ(marked.rgb.at(3 * 24), 255);
  EXPECT_EQ(std::ranges::count(marked.rgb, 255), 1);
}

TEST(PictureFiles, EveryKindGivesTheSameGrey) {
  const GreyPicture expected = load_grey_picture(FIXTURES "/pictures/plain.pgm");
  ASSERT_EQ(std::pair(expected.width, expected.height), std::pair(size_t{16}, size_t{8}));
  EXPECT_EQ(expected.pixels.front(), 76);  // pure red
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(FIXTURES "/pictures")) {
    const GreyPicture found = load_grey_picture(entry.path());
    ASSERT_EQ(found.pixels.size(), expected.pixels.size()) << entry.path();
    for (size_t i = 0; i < found.pixels.size(); ++i)
      ASSERT_NEAR(found.pixels[i], expected.pixels[i], entry.path().extension() == ".jpg" ? 3 : 0)
          << entry.path();
    ++files;
  }
  EXPECT_EQ(files, 11);
}

TEST_F(Corners, APlainPgmMayBeTypedAndScaled) {
  write_file(file("typed.pgm"), "\xEF\xBB\xBFP2\r\n# by hand\r\n3  1\r\n15\r\n0 7\t15");
  EXPECT_EQ(load_grey_picture(file("typed.pgm")).pixels, (std::vector<uint8_t>{0, 119, 255}));
}

TEST_F(Corners, UnreadableTruncatedAndOversizedPicturesAreRefused) {
  for (const char* name :
       {"rgb.png", "baseline.jpg", "progressive.jpg", "16-bit.pgm", "plain.pgm"}) {
    const std::string whole = read_text(std::string(FIXTURES "/pictures/") + name);
    EXPECT_TRUE(has(refusal(whole.substr(0, whole.size() - 14)), "cut short")) << name;
    for (size_t length = 0; length + 14 < whole.size(); ++length) {
      write_file(file("part"), whole.substr(0, length));
      EXPECT_THROW(load_grey_picture(file("part")), InputError) << name << " at " << length;
    }
  }
  std::string huge = read_text(FIXTURES "/pictures/rgb.png");
  huge.replace(16, 8, std::string("\0\0\x30\0\0\0\x30\0", 8));
  EXPECT_TRUE(has(refusal(huge), "12288x12288 is past the limit"));
  EXPECT_TRUE(has(refusal("P5 4000000000 9 255 x"), "past the limit"));
  EXPECT_TRUE(has(refusal("GIF89a"), "not a PNG, JPEG or PGM"));
  EXPECT_TRUE(has(refusal("P5 0 0 255 "), "no pixels"));
  EXPECT_TRUE(has(embers("lab corners --image absent.png").err, "No such file"));
  EXPECT_TRUE(has(embers("lab corners --image picture --screenshot picture").err, "is an input"));
}

}  // namespace

}  // namespace embers::test
