// Runs the built program as a user would, in an empty folder of its own.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "base/files/png.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

std::string read_text(const std::filesystem::path& path);

// Top row first.
Picture read_png(const std::filesystem::path& path);

// Per channel, 0 to 255.
double mean_brightness(const Picture& picture, Rect part);
double mean_difference(const Picture& one, const Picture& other);

// A file that the build puts beside the tests, quoted for the shell.
std::string built(const std::string& name);

// A prefix that preloads these libraries of tests/stand_in, acting in `mode`.
std::string stand_in(const std::string& mode,
                     std::initializer_list<const char*> libraries = {"bad_driver"});

// A row of a table is found whatever its padding.
testing::AssertionResult has(const std::string& text, const std::string& part);
bool has_warning(const Json& report, const std::string& id);

// The printed kernel, with `statements` at the start of advance().
std::string edited_kernel(const std::string& statements);

// Statements that take time and change nothing that can be seen.
std::string busy_loop(const std::string& rounds);

class ProgramTest : public testing::Test {
 protected:
  ProgramTest();
  ~ProgramTest() override;

  Outcome shell(const std::string& command) const;

  // `prefix` sets variables, or names a program to run Embers under.
  Outcome embers(const std::string& arguments, const std::string& prefix = "") const;

  // The report of a run that must succeed.
  Json report(const std::string& arguments, const std::string& prefix = "") const;

  // The same, small, with no display and no experiments.
  Json headless(const std::string& arguments) const;

  // Each of the arguments, after `start`, must exit with 2 and give that cause, and write nothing.
  void expect_refused(const std::vector<std::pair<std::string, std::string>>& cases,
                      const std::string& start) const;

  std::filesystem::path file(const std::string& name) const { return folder_ / "work" / name; }
  std::vector<std::string> files() const;

 private:
  std::filesystem::path folder_;
};

// Skips without a display; tests/run provides one.
class DisplayTest : public ProgramTest {
 protected:
  void SetUp() override;
};

}  // namespace embers::test
