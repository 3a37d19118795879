// For tests that give Embers a kernel which is no scene's.
#pragma once

#include "support/program.hpp"

namespace embers::test {

// The local sizes of a sweep's candidates that have this status, each with a space after it.
std::string sizes(const Json& sweep, const std::string& status);

// Counting from 1, the first line of a file of tests/fixtures/kernels with `text` in it, from where
// `after` first stands.
int fixture_line(const std::string& file, const std::string& text, const std::string& after = "");

// A prefix that makes Intel's CPU runtime the only driver; empty if it is not installed.
std::string on_intel();
constexpr const char* no_intel =
    "EMBERS_INTEL_RUNTIME does not name a folder with Intel's CPU runtime";

// PoCL compiles a kernel again for each local size, so fewer sizes make a test much quicker.
constexpr const char* up_to_8 = "POCL_MAX_WORK_GROUP_SIZE=8";

// Its folder starts with the files of tests/fixtures/kernels.
class JobTest : public ProgramTest {
 protected:
  JobTest();

  // A prefix under which Clang is not found.
  std::string without_clang() const;

  // The outcome of a run that may fail, and the report that it must still write.
  std::pair<Outcome, Json> attempt(const std::string& arguments,
                                   const std::string& prefix = "") const;
};

}  // namespace embers::test
