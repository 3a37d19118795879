// `embers sweep` on kernels that are no scene's.
#include <utility>

#include "base/files/output_file.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

constexpr const char* any_kernels = R"(
__kernel void scale(__global const float* in, __global float* out, float factor, int n) {
  const int i = get_global_id(0);
  if (i < n) out[i] += in[i] * factor;  // adds, so a missing restore would show as a difference
}
__kernel void planted(__global float* out) {
  float w = get_global_id(0) % 7;
  for (int n = get_local_size(0) == 20 ? 10 : 300; n > 0; --n) w = w * w * 0.01f + 0.5f;
  out[get_global_id(0)] = w;
}
__kernel void racy(__global uint* out) {
  out[get_global_id(0)] = get_local_size(0) == 4 && get_global_id(0) == 9 ? 7 : 1;
}
__kernel void total(__global const uchar* in, __global uint* partial, __local uint* tile, __global uint* sum) {
  tile[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  uint group = 0;
  for (uint i = 0; i < get_local_size(0); ++i) group += tile[i];
  partial[get_group_id(0)] = group;
  atomic_add(sum, group);
}
__kernel void expect(__global const uchar* in, __global uint* out, int2 pair) {
  const bool right = in[0] == 'a' && in[3] == 'd' && pair.x == -3 && pair.y == 2048;
  out[get_global_id(0)] = right ? 0 : get_local_size(0);
}
__kernel void tint(__read_only image2d_t in, sampler_t how, __write_only image2d_t out, float4 by) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, how, at) * by);
}
__attribute__((reqd_work_group_size(4, 1, 1))) __kernel void fixed(__global int* out) { out[get_global_id(0)] = 1; }
__kernel void tiled(__global uint* out) {  // right only in groups of 2x2
  out[get_global_id(1) * 4 + get_group_id(0) * 2 + get_local_id(0)] = 1 + get_group_id(1) * 2 + get_local_id(1);
}
typedef struct { float mass; int count; } Body;
__kernel void by_struct(__global uint* out, Body body) {
  out[get_global_id(0)] = body.mass == 1.5f && body.count == -2 ? 0 : get_local_size(0);
}
__kernel void wild(__global int* out) {  // at an address that no probe can follow
  if (get_group_id(0) == 1 && get_num_groups(0) > 2) *(__global int*)(1L << 42) = 1;
  out[get_global_id(0)] = 1;
}
)";

class AnyKernel : public ProgramTest {
 protected:
  AnyKernel() { write_file(file("k.cl"), any_kernels); }

  static std::string command(const std::string& rest) {
    return "sweep --kernel k.cl --seconds 0.2 --entry " + rest;
  }
  Json sweep(const std::string& rest) const { return report(command(rest)); }
};

TEST_F(AnyKernel, RestoresItsInputsAndPlacesItOnTheRooflineByItsCountsOrTheUsers) {
  const std::string launch =
      "scale --global 12 --arg buffer:float:12:random --arg BUFFER:Float:12 --arg n=int:12 --arg "
      "float:2.5f";
  const Json plain = sweep(launch);
  EXPECT_EQ(sizes(plain, "ok"), "\"driver\" 1 2 4 6 12 ");
  for (const Json& warning : plain["warnings"])
    EXPECT_TRUE(warning["id"] == "timer-resolution" || warning["id"] == "busy-machine") << warning;
  EXPECT_GT(plain["roofline"]["flops_per_byte"], 0);
  EXPECT_GT(plain["evidence"]["ms"]["debug"]["median"], 0);
  EXPECT_NEAR(sweep(launch + " --bytes 144 --flops 24")["roofline"]["flops_per_byte"].get<double>(),
              1.0 / 6, 1e-9);
}

TEST_F(AnyKernel, FindsAPlantedOptimum) {
  const Json result = sweep("planted --global 12500 --arg buffer:float:12500 --local-size 10");
  EXPECT_EQ(result["best"], 20);
  if (result["device"]["type"] != "CPU")
    GTEST_SKIP() << "it is too little work for a GPU's verdict";
  EXPECT_EQ(result["verdict"]["try"]["local_size"], "20");
}

TEST_F(AnyKernel, FlagsASizeWhoseOutputDiffers) {
  const Outcome outcome = embers(command("racy --global 16 --arg buffer:uint:16 --json r.json"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.out, "is 7, not 1"));
  const Json result = Json::parse(read_text(file("r.json")));
  EXPECT_EQ(sizes(result, "failed"), "4 ");
  EXPECT_EQ(result["candidates"][3]["ms"]["count"], 0);
}

TEST_F(AnyKernel, AKernelWrittenForOneSizeIsCheckedAgainstThatSize) {
  const std::string launch = "tiled --global 4x4 --arg buffer:uint:16";
  const Outcome unsaid = embers(command(launch + " --json -"));
  EXPECT_NE(unsaid.status, 0);
  EXPECT_TRUE(has(unsaid.err, "--local-size"));
  const Json said = sweep(launch + " --local-size 2x2");
  EXPECT_TRUE(has(sizes(said, "ok"), "2x2"));
  EXPECT_TRUE(has(sizes(said, "failed"), "2x1"));
  EXPECT_TRUE(has(sizes(said, "failed"), "1x2"));
}

TEST_F(AnyKernel, TakesAStructFieldByField) {
  EXPECT_EQ(
      sizes(sweep("by_struct --global 4 --arg buffer:uint:4 --arg 'float:1.5;int:-2'"), "failed"),
      "");
}

TEST_F(AnyKernel, TakesLocalMemoryScratchAndFiles) {
  const std::string launch =
      "total --global 8 --arg buffer:uchar:8:random --arg tile=local:uint:1/item --arg "
      "sum=buffer:uint:1 --arg ";
  EXPECT_EQ(sizes(sweep(launch + "scratch:uint:8"), "ok"), "\"driver\" 1 2 4 8 ");
  EXPECT_TRUE(has(embers(command(launch + "buffer:uint:8")).err, "scratch:"));
  write_file(file("a:b=c.bin"), "abcd");
  EXPECT_EQ(sizes(sweep("expect --global 4 --arg buffer:uchar:@a:b=c.bin --arg buffer:uint:4 --arg "
                        "int2:-3,2Ki"),
                  "failed"),
            "");
  EXPECT_EQ(
      embers(
          command("expect --global 4 --arg buffer:uchar:4 --arg buffer:uint:4 --arg int2:-3,2Ki"))
          .status,
      1);
}

TEST_F(AnyKernel, SweepsImagesInTwoDimensionsAndKeepsToARequiredSize) {
  const Json result = sweep(
      "tint --global 4x2 --arg image:unorm4:4x2:random --arg sampler:nearest --arg "
      "image:float4:4x2 --arg float4:1,.5,.25,1");
  EXPECT_EQ(sizes(result, "ok"), R"("driver" "1x1" "1x2" "2x1" "2x2" "4x1" "4x2" )");
  EXPECT_EQ(sizes(sweep("fixed --global 16 --arg buffer:int:16"), "ok"), "4 ");
}

TEST_F(AnyKernel, AWrongArgumentListIsExplainedByName) {
  const std::string buffers = "scale --global 12 --arg buffer:float:12 --arg buffer:float:12 ";
  write_file(file("odd.bin"), "abcde");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"scael --global 12", "Did you mean 'scale'?"},
      {buffers + "--arg float:1", "no --arg is given for 'int n'"},
      {buffers + "--arg int:1 --arg int:12", "'int:1' does not fit 'float factor'"},
      {buffers + "--arg float:1 --arg int:1 --arg int:2", "no parameter left for 'int:2'"},
      {buffers + "--arg factr=float:1", "Did you mean 'factor'?"},
      {buffers + "--arg float:1 --arg int:3e9", "not a whole number"},
      {"scale --global 12 --arg float:1", "--arg in=buffer:float:12:random"},
      {"racy --global 16 --arg buffer:uint:15", "writes past the end of 'out'"},
      {"racy --global 16 --arg buffer:uint:60Gi", "the device has room for"},
      {"racy --global 16 --arg buffer:uint:@odd.bin", "has 5 bytes"},
      {"racy --global 16 --arg buffer:uint:16:ones", "is not zero, a number, ramp"},
      {"by_struct --global 4 --arg buffer:uint:4 --arg float:1", "'Body body' takes 8 bytes"},
      {"fixed --global 18 --arg buffer:int:18", "4, from reqd_work_group_size, must divide"},
      {"racy --global 2x2x2x2", "XxYxZ"},
      {"racy", "--global"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = embers(command(arguments));
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_TRUE(has(outcome.err, message));
  }
}

TEST_F(AnyKernel, ACrashIsPutInWords) {
  if (report("lab")["device"]["type"] != "CPU")
    GTEST_SKIP() << "a fault on a GPU can upset the programs that come after it";
  const Outcome outcome = embers(command("wild --global 16 --arg buffer:int:16"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "an index out of range"));
}

}  // namespace

}  // namespace embers::test
