#include "support/program.hpp"

#include <fmt/format.h>
#include <png.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <regex>

#include "base/error.hpp"
#include "base/system/system.hpp"
#include "demo/scenes/user_kernel.hpp"

namespace embers::test {

namespace fs = std::filesystem;

std::string read_text(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("there is no {}", path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

Picture read_png(const fs::path& path) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&image, path.c_str()) == 0)
    throw Error("cannot read {}", path.string());
  image.format = PNG_FORMAT_RGB;
  Picture picture{{static_cast<int>(image.width), static_cast<int>(image.height)}};
  picture.rgb.resize(picture.size.pixels() * 3);
  if (png_image_finish_read(&image, nullptr, picture.rgb.data(), 0, nullptr) == 0)
    throw Error("{} is damaged", path.string());
  return picture;
}

double mean_brightness(const Picture& picture, Rect part) {
  double sum = 0;
  for (int y = part.top; y < part.bottom; ++y) {
    for (int byte = 3 * part.left; byte < 3 * part.right; ++byte)
      sum += picture.rgb.at(3 * y * picture.size.width + byte);
  }
  return sum / (3.0 * (part.right - part.left) * (part.bottom - part.top));
}

double mean_difference(const Picture& one, const Picture& other) {
  if (one.size != other.size) throw Error("the pictures differ in size");
  double sum = 0;
  for (size_t i = 0; i < one.rgb.size(); ++i) sum += std::abs(one.rgb[i] - other.rgb[i]);
  return sum / static_cast<double>(one.rgb.size());
}

std::string built(const std::string& name) {
  return fmt::format("'{}'", (fs::canonical(own_executable()).parent_path() / name).string());
}

std::string stand_in(const std::string& mode, std::initializer_list<const char*> libraries) {
  std::string prefix = fmt::format("STAND_IN={} LD_PRELOAD=", mode);
  for (const char* library : libraries) prefix += built(fmt::format("lib{}.so", library)) + ":";
  return prefix;
}

testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos ||
      (part.find('|') != std::string::npos &&
       std::regex_replace(text, std::regex(" +"), " ").find(part) != std::string::npos))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no '" << part << "' in:\n" << text;
}

bool has_warning(const Json& report, const std::string& id) {
  const Json& warnings = report.at("warnings");
  return std::any_of(warnings.begin(), warnings.end(),
                     [&](const Json& warning) { return warning.at("id") == id; });
}

namespace {

// Each test has a cache folder of its own, but what the drivers have compiled is kept for all.
std::string driver_caches() {
  return fmt::format("POCL_CACHE_DIR={} MESA_SHADER_CACHE_DIR={}", built("pocl-cache"),
                     built("mesa-cache"));
}

}  // namespace

std::string edited_kernel(const std::string& statements) {
  std::string source = printable_kernel(*built_in_scenes().front());
  return source.insert(source.find('\n', source.find("\nParticle advance(") + 1), statements);
}

std::string busy_loop(const std::string& rounds) {
  return fmt::format(
      "float w = p.x; for (int n = {}; n > 0; --n) w = w * w * 0.01f + 0.5f; p.vx += 1e-30f * w;",
      rounds);
}

ProgramTest::ProgramTest() {
  std::string name = fs::temp_directory_path() / "embers-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make a temporary folder");
  folder_ = name;
  fs::create_directory(file(""));
}

ProgramTest::~ProgramTest() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

Outcome ProgramTest::shell(const std::string& command) const {
  const int status =
      std::system(fmt::format("cd '{}' && export XDG_CACHE_HOME=$PWD/../cache "
                              "XDG_CONFIG_HOME=$PWD/../config {} && ({}) >../out 2>../err",
                              file("").string(), driver_caches(), command)
                      .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_text(folder_ / "out"),
          read_text(folder_ / "err")};
}

Outcome ProgramTest::embers(const std::string& arguments, const std::string& prefix) const {
  return shell(fmt::format("{} {} {}", prefix, built("embers"), arguments));
}

Json ProgramTest::report(const std::string& arguments, const std::string& prefix) const {
  const Outcome outcome = embers(arguments + " --json -", prefix);
  if (outcome.status != 0)
    throw Error("'embers {}' exited with {}:\n{}", arguments, outcome.status, outcome.err);
  return Json::parse(outcome.out);
}

Json ProgramTest::headless(const std::string& arguments) const {
  return report(
      "--headless --size 480x270 --particles 20011 --frames 8 --diagnose off " + arguments,
      "env -u DISPLAY");
}

void ProgramTest::expect_refused(const std::vector<std::pair<std::string, std::string>>& cases,
                                 const std::string& start) const {
  const std::vector<std::string> before = files();
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = embers(start + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_TRUE(has(outcome.err, cause)) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
  }
  EXPECT_EQ(files(), before);
}

std::vector<std::string> ProgramTest::files() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(file("")))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void DisplayTest::SetUp() {
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr)
    GTEST_SKIP() << "no display; tests/run starts one";
}

}  // namespace embers::test
