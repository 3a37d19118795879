// --print-kernel and --kernel, as people edit and save the file.
#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/files/kernel_file.hpp"
#include "base/files/output_file.hpp"
#include "measure/device/program.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class UserKernel : public ProgramTest {
 protected:
  Outcome refused(const std::string& name) const {
    Outcome outcome = embers("--headless --frames 0 --particles 100 --kernel " + name);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    return outcome;
  }
};

TEST_F(UserKernel, ThePrintedFileGivesTheScenesOwnParticlesHoweverItIsSaved) {
  ASSERT_EQ(embers("--print-kernel >mine.cl").status, 0);
  shell(R"(mkdir 'my é' && (printf '\357\273\277'; sed 's/$/\r/' mine.cl) >'my é/saved.cl')");
  const Json own = headless("--save-state own.csv");
  const Json plain = headless("--kernel mine.cl --save-state plain.csv");
  const Json saved = headless("--kernel 'my é/saved.cl' --save-state saved.csv");
  EXPECT_TRUE(read_text(file("own.csv")) == read_text(file("plain.csv")));
  EXPECT_TRUE(read_text(file("own.csv")) == read_text(file("saved.csv")));
  EXPECT_EQ(plain["kernel_file"]["digest"], saved["kernel_file"]["digest"]);
  EXPECT_FALSE(has(saved.dump(), "my é"));  // reports hold no paths

  EXPECT_GT(own["kernels"][0]["bytes"], 0);
  for (const char* count : {"/kernels/0/bytes", "/kernels/0/flops", "/rates/step_gb_s"})
    EXPECT_TRUE(plain.at(Json::json_pointer(count)).is_null()) << count;
}

TEST_F(UserKernel, IncludesAreRelativeToTheirFileAndOptionsApply) {
  std::filesystem::create_directories(file("k/parts"));
  write_file(file("k/parts/lift.h"),
             "#pragma once\n#include \"../base.h\"\nfloat lift(void) { return BASE + EXTRA; }\n");
  write_file(file("k/base.h"),
             "#ifndef BASE\n#include \"parts/lift.h\"\n#define BASE 40.0f\n#endif\n");
  write_file(file("k/mine.cl"),
             "#include \"parts\\lift.h\" /* once\n*/\n  # include \"parts/lift.h\"\n// #include "
             "\"mine.cl\"\n" +
                 edited_kernel("p.y = lift(); return p;"));
  const Json result =
      headless("--kernel k/mine.cl --build-options=-DEXTRA=2.5f --save-state s.csv");
  EXPECT_EQ(result["resolved"]["state"], "full");
  EXPECT_TRUE(has(read_text(file("s.csv")).substr(0, 100), ",42.5,"));
}

TEST_F(UserKernel, ErrorsNameTheUsersFileAndLine) {
  write_file(file("good.h"), "// one\n// two\n");
  write_file(file("bad.h"), "\n\nint broken = nonsense;\n");
  write_file(
      file("a.cl"),
      "#if 0\n#include \"good.h\"\n#endif\n#include \"good.h\"\nfloat f(void) { return typo; }\n" +
          edited_kernel(""));
  write_file(file("b.cl"), "#include \"bad.h\"\n" + edited_kernel(""));
  write_file(file("c.cl"), "\n#include \"absent.h\"\n" + edited_kernel(""));
  EXPECT_TRUE(has(refused("a.cl").err, "a.cl:5:"));
  EXPECT_TRUE(has(refused("b.cl").err, "bad.h:3:"));
  EXPECT_TRUE(has(refused("c.cl").err, "c.cl:2:"));
}

TEST(BuildLog, LinesCountedFromTheTopAreGivenTheirOwnFiles) {
  const std::string source =
      "#define A\n#line 1 \"my file.cl\"\none\n#line 40 \"b.h\"\nforty\nforty-one\n";
  EXPECT_EQ(with_source_places("<kernel>:3:9: error\n<kernel>:6:1: note\n<kernel>:99:1:", source),
            "my file.cl:1:9: error\nb.h:41:1: note\n<kernel>:99:1:");
}

TEST_F(UserKernel, AWrongSignatureIsExplained) {
  embers("--print-kernel >mine.cl");
  shell(
      "sed 's/^Particle advance(.*/Particle advance(Particle p, Parameters scene) {/' mine.cl "
      ">short.cl");
  write_file(file("other.cl"), "// advance(p)\n__kernel void my_advance(__global float* x) {}\n");
  EXPECT_TRUE(has(refused("short.cl").err,
                  "advance() has the wrong signature. It must be: Particle advance(Particle p, "
                  "Parameters scene, Mouse mouse)"));
  shell("sed '$d' mine.cl >open.cl");
  EXPECT_TRUE(has(refused("open.cl").err, "never closed"));
  const std::string other = refused("other.cl").err;
  EXPECT_TRUE(has(other, "Particle advance("));
  EXPECT_TRUE(has(other, "--entry"));
}

TEST_F(UserKernel, UnusableFilesAreRefusedAndNoneIsOverwritten) {
  embers("--print-kernel >mine.cl");
  shell("iconv -t UTF-16 mine.cl >wide.cl; truncate -s 1G huge.cl");
  EXPECT_TRUE(has(refused("wide.cl").err, "Save it as UTF-8"));
  EXPECT_TRUE(has(refused("huge.cl").err, "over the limit of 4.0 MiB"));
  EXPECT_TRUE(has(refused("/dev/zero").err, "over the limit"));
  EXPECT_TRUE(has(refused("absent.cl").err, "No such file"));
  EXPECT_TRUE(has(refused(".").err, "Is a directory"));
  EXPECT_TRUE(has(refused("mine.cl --json ./mine.cl").err, "is an input"));
  for (int level = 0; level < 30; ++level) {
    write_file(file(fmt::format("{}.h", level)),
               fmt::format("#include \"{0}.h\"\n#include \"{0}.h\"\n", level + 1));
  }
  EXPECT_TRUE(has(refused("0.h").err, "includes too much"));
}

TEST_F(UserKernel, ASlowKernelStillStartsInFullFlow) {
  write_file(file("slow.cl"), edited_kernel(busy_loop("20000")));
  const Json result = headless("--kernel slow.cl --frames 0 --save-state s.csv");
  if (result["device"]["type"] != "CPU") GTEST_SKIP() << "it is not slow on this device";
  EXPECT_TRUE(has_warning(result, "slow-start"));
  EXPECT_FALSE(has(read_text(file("s.csv")), "\n0,0,0,"));
}

}  // namespace

}  // namespace embers::test
