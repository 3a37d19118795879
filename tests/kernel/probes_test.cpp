// What probes count and catch, on the device.
#include <fmt/format.h>

#include <regex>

#include "base/files/output_file.hpp"
#include "kernel/counting/counting.hpp"
#include "kernel/explain/explanation.hpp"
#include "kernel/sweep/study.hpp"
#include "support/comparing.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

// Its kernel is called k, and `launch` is as for job_of.
class ProbedJob {
 public:
  ProbedJob(const std::string& source, const std::string& launch, const std::string& options = "")
      : job_(job_of(source, "k", launch)) {
    job_.build_options = options;
  }

  Probed run(double seconds = 4, WarpShape warp = {}) const {
    Monitor monitor;
    const Device device = best_device();
    Study study(device, job_, {}, monitor);
    return study.prober.run({0, job_.local_size().value()}, {seconds, 8, true, warp});
  }

 private:
  Job job_;
};

double lanes_of(const Probed& probed, std::string_view name, Site::Kind kind) {
  double lanes = 0;
  for (const Site& site : probed.counts.sites)
    lanes += site.name == name && site.kind == kind ? site.lanes : 0;
  return lanes;
}

// One kernel for many bodies, as each build takes a second. Line 5 + n has body n.
std::string one_of(const std::vector<std::string>& bodies) {
  std::string source =
      "typedef struct { float x, y; int v[3]; } Body;"
      "\nvoid put(global int* to, int at) { to[at] = 1; }\n"
      "kernel void k(global int* v, global float4* p, global Body* b, constant int* c, local int* "
      "own, int n) {\n"
      "local int tile[8], first; const int i = get_global_id(0), l = get_local_id(0); int few[4] = "
      "{i};\n";
  for (size_t n = 0; n < bodies.size(); ++n)
    source += fmt::format("if (n == {}) {{ {} }}\n", n, bodies[n]);
  return source + "}\n";
}

std::vector<KernelError> errors_of(const std::string& source, size_t body,
                                   const char* global = "64") {
  return ProbedJob(source, fmt::format("{0} 8 buffer:int:{0}:ramp buffer:float4:{0}:random "
                                       "buffer:auto:{0} buffer:int:4 local:int:8 {1}",
                                       global, body))
      .run()
      .errors;
}

TEST(Probes, CountEveryKindOfFlowExactly) {
  const Probed probed =
      ProbedJob(
          R"(
#define TWICE(x) ((x) + (x))
constant float weights[3] = {1, 2, 3};
inline float later(global const float* row, int n);
__attribute__((overloadable)) float pick(float x) { return x < 0 ? -x : x; }
__attribute__((overloadable)) uint pick(uint x) { return x << 7 | x >> 25; }
kernel void k(global const float* a, global const float* b, global const float* c, global float* out, int n) {
  const int i = get_global_id(0);
  if (i >= 200) return;
  float sum = sizeof(a[1000000]) + sizeof(double);
  #pragma unroll
  for (int j = 0; j < 10; ++j) {
    if (j == 2) continue;
    if (j == 7) break;
    sum += TWICE(a[i]);
  }
  switch (i % 4) {
    case 0: sum += b[i];
    case 1: sum += b[i]; break;
    default:;
  }
  int turn = 0;
again:
  sum += i < 50 && c[i] > -1 ? weights[turn] : 0;
  if (++turn < 3) goto again;
  do sum = pick(sum) + as_float(pick(as_uint(sum)) & 0); while (--turn > 0);
  for (;;) if (++turn > 1) break; else sum += later(c + i, n);
  out[i] = sum;
}
inline float later(global const float* row, int n) {
  float most = 0;
  while (*row < 9 && n-- > 0) most = fmax(most, vload2(0, row++).y);
  return most;
})",
          "256 32 buffer:float:256:random buffer:float:256 buffer:float:256 buffer:float:256 5")
          .run();
  EXPECT_TRUE(probed.errors.empty() && probed.unchecked.empty() && !probed.is_cut);
  EXPECT_EQ(lanes_of(probed, "a", Site::Kind::load), 200 * 6 * 2);
  EXPECT_EQ(lanes_of(probed, "b", Site::Kind::load), 50 * 2 + 50);
  EXPECT_EQ(lanes_of(probed, "c", Site::Kind::load), 50 * 3 + 200 * (6 + 5));
  EXPECT_EQ(lanes_of(probed, "weights", Site::Kind::load), 50 * 3);
  EXPECT_EQ(lanes_of(probed, "fmax", Site::Kind::operation), 200 * 5);
  EXPECT_EQ(probed.counts.busy_items, 200U);
  EXPECT_EQ(probed.counts.moved_bytes, 3 * 800 + 832U);
}

TEST(Probes, CountWorkThatLiesInASmallPartOfTheRange) {
  const Probed probed = ProbedJob(R"(kernel void k(global float* v, float a) {
  const int i = get_global_id(0);
  if (i < 20000 || i >= 20064) return;
  float x = 0;
  for (int n = 0; n < 100; ++n) x += v[i % 64 * 100 + n] * (a * a);
  v[i] = x; })",
                                  "64Ki 64 buffer:float:64Ki 2")
                            .run();
  EXPECT_EQ(counted_work(probed.counts, {}).flops, 64 * (2 * 100 + 1U));
  EXPECT_EQ(find_patterns(probed.counts, {}).patterns.at(0).cause->id, "uncoalesced");
}

TEST(Probes, TakeTheBranchesOfTheDevicesOwnMacros) {
  const bool is_new = best_device().handle.getInfo<CL_DEVICE_VERSION>().at(7) >= '2';
  const Probed probed = ProbedJob(R"(
#if __OPENCL_VERSION__ >= 200 && defined(M_PI_F) && !defined(__NO_SUCH_MAKER__)
#define READS WIDE
#else
#define READS 1
#endif
kernel void k(global float* v) {
  float sum = M_PI_F;
  #pragma unroll READS
  for (int n = 0; n < READS; ++n) sum += v[n];
  v[8] = sum; })",
                                  "1 1 buffer:float:9", "-D WIDE=3")
                            .run();
  EXPECT_EQ(lanes_of(probed, "v", Site::Kind::load), is_new ? 3 : 1);
}

TEST(Probes, CutAnEndlessLoopShortAndAccuseNothingAfterIt) {
  const Probed probed = ProbedJob(R"(kernel void k(global volatile int* v) {
  int left = 1000000;
  while (v[0] == 0) left |= 1;
  v[left] = 1; })",
                                  "8 8 buffer:int:4")
                            .run(0.05);
  EXPECT_TRUE(probed.is_cut && probed.counts.is_partial);
  EXPECT_TRUE(probed.errors.empty());
}

TEST(Probes, CatchAStrayOfAnyKindInAnyWorkItem) {
  const std::vector<std::pair<std::string, std::string>> strays{
      {"v[i == 40000 ? 65536 : i] = 1;",
       "writes past the end of 'v' at k.cl:5 (bytes 262144 to 262147 of 262144)"},
      {"v[i] = c[l - 1 & -5];", "reads before the start of 'c'"},
      {"put(v, i + (i == 777) * (1 << 30));", "writes past the end of 'v' at k.cl:2"},
      {"b[i].v[l / 2] = 1;", "past the end of 'b'"},
      {"const Body one = b[i + 1]; p[i].x = one.y;", "reads past the end of 'b'"},
      {"p[i] = vload4(i, (global float*)p + 1);", "(bytes 1048564 to 1048579 of 1048576)"},
      {"atomic_inc(v + i - 1);", "before the start of 'v'"},
      {"v[i] = few[l];", "'few'"},
      {"own[l + 1] = 1;", "'own'"},
      {"global int* to = l < 4 ? v + i : (global int*)(p + i + 1); *to = 0;",
       "past the end of 'p'"},
      {"(p + i + 1)->w = 0;", "past the end of 'p'"}};
  std::vector<std::string> bodies(strays.size());
  std::ranges::transform(strays, bodies.begin(), [](const auto& stray) { return stray.first; });
  for (size_t n = 0; n < strays.size(); ++n) {
    const std::vector<KernelError> errors = errors_of(one_of(bodies), n, "65536");
    ASSERT_EQ(errors.size(), 1U) << bodies[n];
    EXPECT_EQ(errors[0].id, "out-of-range");
    EXPECT_TRUE(has(errors[0].text, strays[n].second));
  }
}

TEST(Probes, CatchAStrayCopyAndAStrayPixel) {
  const std::string source =
      R"(kernel void k(global int* v, write_only image2d_t out, int count, int right) {
  local int tile[8];
  event_t done = async_work_group_copy(tile, v, count, 0);
  wait_group_events(1, &done);
  write_imagef(out, (int2)(get_global_id(0) + right, 0), (float4)tile[0]); })";
  const auto strays = [&](const char* numbers) {
    return ProbedJob(source, std::string("8 8 buffer:int:16 image:float4:8x1 ") + numbers)
        .run()
        .strays;
  };
  EXPECT_TRUE(strays("8 0").empty());
  EXPECT_EQ(strays("9 0").at(0).name, "tile");
  EXPECT_EQ(strays("8 1").at(0).text(), "it writes outside 'out' at k.cl:5.");
}

TEST(Probes, TellRacesFromWhatIsSound) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long bodies take two lines
  const std::vector<std::string> racing{"tile[l] = i; v[i] = tile[7 - l];",
                                        "if (l == 0) v[0] += i + 1;",
                                        "v[0] = i;",
                                        "p[i].x = p[i ^ 1].x;",
                                        "if (l == 0) first = 0; atomic_inc(&first);",
                                        "if (l < 4) for (int reach = 2; reach > 0; reach /= 2) "
                                        "((volatile local int*)tile)[l] += tile[l + reach];"};
  const std::vector<std::string> sound{
      "v[0] = 5;",
      "atomic_add(v, l);",
      "if (i > 0) v[atomic_inc(v) + 1] = i;",
      "((global char*)v)[i] = i;",
      "p[i].w = distance(p[i].xyz, p[max(i - 1, 0)].xyz);",
      "const float4 near = p[i ^ 1]; p[i].w = near.x;",
      "const Body near = b[i ^ 1]; b[i].x = near.y;",
      "if (l == 0) first = i; if (l == 0) v[i] = first;",
      "if (l == 0) { v[i + 1] = i; mem_fence(CLK_GLOBAL_MEM_FENCE); if (atomic_inc(v) == 7) p[0].x "
      "= v[1] + v[57]; }"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  std::vector<std::string> bodies = racing;
  bodies.insert(bodies.end(), sound.begin(), sound.end());
  for (size_t n = 0; n < bodies.size(); ++n) {
    const std::vector<KernelError> errors = errors_of(one_of(bodies), n);
    ASSERT_EQ(errors.size(), n < racing.size() ? 1U : 0U) << bodies[n];
    if (errors.empty()) continue;
    EXPECT_EQ(errors[0].id, "race");
    EXPECT_EQ(errors[0].place.line, 5 + static_cast<int>(n));
    EXPECT_EQ(bool(has(errors[0].text, "barrier")), n != 1) << errors[0].text;
  }
}

TEST(Probes, SeeABarrierThatNotAllReach) {
  const std::string source = R"(kernel void k(global int* v, int n) {
  local int tile[8];
  const int i = get_global_id(0), l = get_local_id(0);
  if (i >= n) return;
  tile[l] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  v[i] = tile[7 - l]; })";
  EXPECT_TRUE(ProbedJob(source, "64 8 buffer:int:64 56").run().errors.empty());
  const std::vector<KernelError> errors = ProbedJob(source, "64 8 buffer:int:64 62").run().errors;
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_EQ(errors[0].id, "barrier");
  EXPECT_EQ(errors[0].place.line, 6);
}

TEST(Probes, SeeSuchABarrierWhereItCrashesTheDriver) {
  const std::vector<KernelError> errors = ProbedJob(R"(kernel void k(global int* v) {
  const int i = get_global_id(0);
  if (i < 250) { barrier(CLK_LOCAL_MEM_FENCE); v[i] = 1; } })",
                                                    "256 64 buffer:int:256")
                                              .run()
                                              .errors;
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_EQ(errors[0].id, "barrier");
}

TEST(Probes, SayWhichAccessTheyCannotFollow) {
  EXPECT_EQ(ProbedJob("kernel void k(global ulong* v) {\nif (v[0] != 0) *(global int*)v[0] = 1; }",
                      "1 1 buffer:ulong:1")
                .run()
                .unchecked,
            "k.cl:2");
}

TEST(Probes, CountBanksAsEachMakerDoes) {
  const ProbedJob job(
      "kernel void k(global int* v, int step) { local int tile[2048];\ntile[get_local_id(0) * "
      "step] = 1; }",
      "64 64 buffer:int:1 16");
  const auto turns = [&](const char* maker, size_t lanes, bool has_own_memory = true) {
    const WarpShape warp =
        warp_of({.vendor = maker, .type = DeviceType::gpu}, lanes, 128, has_own_memory);
    const Site site = job.run(1, warp).counts.sites.back();
    return std::pair(site.passes / site.warps, site.fewest / site.warps);
  };
  EXPECT_EQ(turns("NVIDIA Corporation", 32), std::pair(16.0, 1.0));
  EXPECT_EQ(turns("Advanced Micro Devices, Inc.", 64), std::pair(32.0, 2.0));
  EXPECT_EQ(turns("Intel(R) Corporation", 16), std::pair(16.0, 1.0));
  EXPECT_EQ(turns("ARM", 16, false).first, 0);
}

using BesideOclgrind = JobTest;

// Unoptimised, it runs each load and store that the source has.
TEST_F(BesideOclgrind, TheCountsAreTheSame) {
  if (shell("command -v oclgrind-kernel").status != 0) GTEST_SKIP() << "oclgrind is not installed";
  const std::string source =
      R"(float term(global const float* a, int j) { return j % 3 == 0 ? a[j] / a[j + 1] : sqrt(a[j]); }
kernel void k(global const float* a, global float* out) {
  local float tile[16];
  const int i = get_global_id(0), l = get_local_id(0);
  tile[l] = 0;
  for (int j = l; j < i; j += 5) tile[l] += term(a, j);
  for (int reach = 8; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < reach) tile[l] += tile[l + reach];
  }
  if (l == 0) out[i] = tile[0]; })";
  write_file(file("k.cl"), source);
  write_file(file("k.sim"), "k.cl\nk\n128 1 1\n16 1 1\n<size=512 fill=1>\n<size=512 fill=0>\n");
  const std::string listing =
      shell("LC_ALL=C oclgrind-kernel --inst-counts --build-options -cl-opt-disable k.sim").out;
  const auto theirs = [&](const std::string& instruction) {
    std::smatch found;
    return std::regex_search(listing, found, std::regex(R"((\d+) - )" + instruction))
               ? std::stod(found[1])
               : -1;
  };
  const Probed ours = ProbedJob(source, "128 16 buffer:float:128:1 buffer:float:128").run();
  EXPECT_EQ(lanes_of(ours, "a", Site::Kind::load), theirs("load global")) << listing;
  EXPECT_EQ(lanes_of(ours, "out", Site::Kind::store), theirs("store global"));
  EXPECT_EQ(lanes_of(ours, "tile", Site::Kind::load), theirs("load local"));
  EXPECT_EQ(lanes_of(ours, "tile", Site::Kind::store), theirs("store local"));

  EXPECT_EQ(lanes_of(ours, "sqrt", Site::Kind::operation), theirs("call _Z4sqrtf"));
  EXPECT_EQ(counted_work(ours.counts, {}).flops,
            theirs("fadd") + theirs("fdiv") + theirs("call _Z4sqrtf"));
}

}  // namespace
}  // namespace embers::test
