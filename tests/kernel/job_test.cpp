// The forms of a job: ranges, macros, fills, data files and job files.
#include <fmt/format.h>

#include <cstring>
#include <numeric>

#include "base/files/npy.hpp"
#include "base/files/output_file.hpp"
#include "kernel/job/job_file.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

constexpr const char* job_kernels = R"(
__kernel void copy(__global const int* in, __global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }
__kernel void place(__global int* out, int n) {
  const int x = get_global_id(0) - 1, y = get_global_id(1) - 2, z = get_global_id(2) - 3;
  if (x < n) out[(z * 2 + y) * n + x] = 100 * z + 10 * y + x;
}
)";

class Jobs : public JobTest {
 protected:
  Jobs() { write_file(file("k.cl"), job_kernels); }

  std::vector<int> numbers_in(const std::string& name) const {
    const std::string bytes = read_text(file(name));
    const NpyArray array = parse_npy(bytes);
    EXPECT_EQ(array.type, "<i4");
    std::vector<int> numbers(array.data.size() / sizeof(int));
    std::memcpy(numbers.data(), array.data.data(), array.data.size());
    return numbers;
  }

  std::vector<int> output_of(const std::string& rest) const {
    report("sweep --seconds 0 --save-output out=o.npy " + rest, "POCL_MAX_WORK_GROUP_SIZE=2");
    return numbers_in("o.npy");
  }

  // As numpy.save() writes four 32-bit numbers.
  void write_npy(const std::string& name, std::array<int, 4> numbers,
                 const char* type = "<i4") const {
    const std::string header =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': (2, 2), }}", type);
    write_file(file(name),
               fmt::format("\x93NUMPY\x01{0}\x76{0}{1:117}\n{2}", '\0', header,
                           std::string_view(reinterpret_cast<const char*>(numbers.data()),
                                            sizeof numbers)));
  }

  const std::string copy_ = "--kernel k.cl --entry copy --global 4 --arg out=buffer:int:4 ";
};

TEST_F(Jobs, ARangeMayHaveThreeDimensionsAnOffsetAndPadding) {
  EXPECT_EQ(output_of("--kernel k.cl --entry place --global 3x2x2 --offset 1x2x3 --pad "
                      "--local-size 2x1x1 --arg buffer:int:12 --arg int:3"),
            (std::vector{0, 1, 2, 10, 11, 12, 100, 101, 102, 110, 111, 112}));
}

TEST_F(Jobs, FillsAreConstantARampOrRandomInARange) {
  EXPECT_EQ(output_of(copy_ + "--arg buffer:int:4:-7"), (std::vector{-7, -7, -7, -7}));
  EXPECT_EQ(output_of(copy_ + "--arg buffer:int:4:ramp=10,-3"), (std::vector{10, 7, 4, 1}));
  const std::vector<int> drawn = output_of(
      "--kernel k.cl --entry copy --global 200 --arg buffer:int:200:random=-2,3 --arg "
      "buffer:int:200");
  EXPECT_EQ(std::ranges::min(drawn), -2);
  EXPECT_EQ(std::ranges::max(drawn), 3);
}

TEST_F(Jobs, ASubBufferIsAPartOfAnotherArgument) {
  const std::vector<int> whole = output_of(
      "--kernel k.cl --entry copy --global 4 --arg in=sub:out:1024:4 --arg "
      "out=buffer:int:1028:ramp");
  EXPECT_EQ(std::vector(whole.begin(), whole.begin() + 5),
            (std::vector{1024, 1025, 1026, 1027, 4}));
}

TEST_F(Jobs, OutputsAreCheckedAgainstNpyFiles) {
  write_npy("in.npy", {5, 6, 7, 8});
  write_npy("wrong.npy", {5, 6, 9, 8});
  write_npy("reals.npy", {}, "<f4");
  const std::string launch = copy_ + "--arg buffer:int:@in.npy --expect out=";
  EXPECT_EQ(output_of(launch + "in.npy"), (std::vector{5, 6, 7, 8}));
  const Outcome wrong = embers("sweep " + launch + "wrong.npy", up_to_8);
  EXPECT_EQ(wrong.status, 1);
  EXPECT_TRUE(has(wrong.err, "out[2] is 7, not 9"));
  expect_refused({{"--arg buffer:int:@reals.npy", "astype('<i4')"},
                  {"--arg buffer:int:@in.npy --save-output out=in.npy", "in.npy"},
                  {"--arg buffer:int:4 --save-output uot=o2.npy", "'out'"}},
                 "sweep " + copy_);
}

TEST_F(Jobs, ASavedJobRunsElsewhereWithItsIncludesAndData) {
  shell("mkdir headers here");
  write_file(file("headers/times.h"), "#define TIMES(v) (FACTOR * (v))\n");
  write_file(file("m.cl"),
             "#include <times.h>\n__kernel void m(__global int* out) { out[get_global_id(0)] = "
             "TIMES(out[get_global_id(0)]); }");
  write_npy("here/in.npy", {1, 2, 3, 4});
  EXPECT_EQ(output_of("--kernel m.cl -I headers -D FACTOR=3 -DN=4 --global N --arg "
                      "buffer:int:N:@here/in.npy --save-job here/m.json"),
            (std::vector{3, 6, 9, 12}));
  shell("mv here there && rm -r m.cl headers o.npy");
  EXPECT_EQ(output_of("--job there/m.json"), (std::vector{3, 6, 9, 12}));
  EXPECT_EQ(output_of("--job there/m.json -D FACTOR=2"), (std::vector{2, 4, 6, 8}));
}

TEST_F(Jobs, AJobOfFormat1StillRuns) {
  EXPECT_EQ(output_of("--job " FIXTURES "/format1-job.json"), (std::vector{3, 6, 9, 12}));
}

TEST_F(Jobs, AJobPastTheLimitsOrMistypedIsRefused) {
  const std::string start = R"({"format": 1, "kernel": "k.cl", "global": 4, )";
  write_file(file("huge.json"), start + std::string(max_job_bytes, ' '));
  write_file(file("many.json"), start + "\"defines\": " + Json(Job::List(257, "A=1")).dump() + "}");
  write_file(file("typo.json"), start + R"("argumnets": []})");
  write_file(file("newer.json"), R"({"format": 2})");
  expect_refused({{"huge.json", "16.0 MiB"},
                  {"many.json", "the limit is 256"},
                  {"typo.json", "'arguments'"},
                  {"newer.json", "a newer Embers"}},
                 "sweep --job ");
}

TEST_F(Jobs, AFeatureThatTheDeviceLacksIsNamed) {
  write_file(file("nested.cl"),
             "__kernel void k(__global int* v) { enqueue_kernel(get_default_queue(), "
             "CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ v[0] = 1; }); }");
  for (const std::string options : {"", " --build-options=-cl-std=CL2.0"}) {
    const Outcome outcome =
        embers("sweep --kernel nested.cl --global 1 --arg buffer:int:1" + options);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(has(outcome.err, "device-side enqueue"));
  }
}

}  // namespace
}  // namespace embers::test
