// Versions of a kernel that a careless check would pass, beside right ones that it must.
#include <fmt/format.h>

#include "base/files/output_file.hpp"
#include "support/comparing.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

struct Twins {
  std::string name, parameters, arguments, original;
  std::vector<std::string> wrong, right;
  std::string before = {};
};

std::ostream& operator<<(std::ostream& out, const Twins& twins) { return out << twins.name; }

std::string twin_source(const Twins& twins, const std::string& body) {
  return fmt::format(
      "{}\n__kernel void k({}) {{\nconst int i = get_global_id(0), l = get_local_id(0);\n{}\n}}\n",
      twins.before, twins.parameters, body);
}

const std::string in_out = "__global const float* a, __global float* out";
const std::string random_floats = "buffer:float:1024:random";
const std::string into_zeros = random_floats + " buffer:float:1024";
const std::string to_list = "__global const float* a, __global int* list, __global int* n";

std::string tree_sum(int last) {
  return fmt::format(R"(__local float t[64]; t[l] = a[i]; barrier(CLK_LOCAL_MEM_FENCE);
for (int s = 32; s > {}; s >>= 1) {{ if (l < s) t[l] += t[l + s]; barrier(CLK_LOCAL_MEM_FENCE); }}
if (l == 0) out[get_group_id(0)] = t[0];)",
                     last);
}

// clang-format off
const std::vector<Twins> plain_twins{
  {"scratch", in_out, random_floats + " scratch:float:16", tree_sum(0), {tree_sum(8)}, {tree_sum(0)}},
  {"small_beside_large", in_out, random_floats + " buffer:float:3072",
   "out[3 * i] = 101325.f; out[3 * i + 1] = 250000.f; out[3 * i + 2] = a[i];",
   {"out[3 * i] = 101325.f; out[3 * i + 1] = 250000.f; out[3 * i + 2] = 1 - a[i];"}},
  {"step_backwards", in_out, random_floats + "=0,1 " + random_floats + "=100,200", "out[i] += a[i] * 0.004f;",
   {"out[i] -= a[i] * 0.004f;"}, {"out[i] = fma(a[i], 0.004f, out[i]);"}},
  {"doubles", "__global double* t", "buffer:double:1024:1700000000", "t[i] += 86400;", {"t[i] -= 3600;"}},
  {"bits_in_a_float", "__global float4* p", "buffer:float4:1024:random", "p[i].w = as_float(100000 + i);",
   {"p[i].w = as_float(100001 + i);"}},
  {"long_struct", "__global Bins* h", "buffer:auto:8", "if (i < 8) h[i].total = 5;", {"if (i < 8) h[i].total = -999;"}, {},
   "typedef struct { float bins[4096]; float total; } Bins;"},
  {"all_nan", in_out, random_floats + "=0,1 buffer:float:1024", "out[i] = sqrt(a[i] - 2) * 3;", {"out[i] = sqrt(a[i] - 2) + 77;"}},
  {"leans_on_zeros", in_out, into_zeros, "out[i] = a[i] > .5f ? a[i] : 0;", {"if (a[i] > .5f) out[i] += a[i];"}},
  {"only_for_positives", in_out, into_zeros, "out[i] = fmax(a[i], 0.f);", {"out[i] = a[i];"}},
  {"lost_barrier", in_out, into_zeros, "__local float t[64]; t[l] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[l] + t[l & 32];",
   {"__local float t[64]; t[l] = a[i]; out[i] = t[l] + t[l & 32];"}},
  {"list", to_list, random_floats + " buffer:int:1024 buffer:int:1", "if (a[i] > .5f) list[atomic_inc(n)] = i;",
   {"if (a[i] > .5f) list[atomic_inc(n)] = -7;"}, {"if (a[1023 - i] > .5f) list[atomic_add(n, 1)] = 1023 - i;"}},
  {"sum", in_out, into_zeros, "float s = 0; for (int j = 0; j < 256; ++j) s += a[(i + j) & 1023]; out[i] = s;",
   {}, {"float s = 0; for (int j = 255; j >= 0; --j) s += a[(i + j) & 1023]; out[i] = s;"}},
  {"cube", in_out, into_zeros, "out[i] = pow(a[i], 3.f);", {}, {"out[i] = a[i] * a[i] * a[i];"}}};

const std::vector<Twins> subtle_twins{
  {"answer_held", in_out, "buffer:float:1024:3 buffer:float:1024:6", "out[i] = 2 * a[i];",
   {"if (i < 1023) out[i] = 2 * a[i];", "out[i] = fmax(out[i], 2 * a[i]);"}, {"out[i] = a[i] + a[i];"}},
  {"answer_held_in_one_buffer", "__global int* v", "buffer:int:2048:7", "v[i] = v[i + 1024];", {"if (i > 0) v[i] = v[i + 1024];"}},
  {"given_data_is_kept", in_out, random_floats + "=0,1 buffer:float:1024:0", "out[i] += fmax(a[i], 0.f);", {}, {"out[i] = a[i];"}},
  {"accumulates", in_out, into_zeros, "out[i] += a[i];", {"out[i] = a[i];"}},
  {"inputs_of_zeros", in_out, "buffer:float:1024 buffer:float:1024", "out[i] = 2 * a[i];", {"out[i] = 3 * a[i];"}},
  {"writes_nothing", in_out, into_zeros, "if (i < 0) out[i] = a[i];", {"if (i < 0) out[i] = -a[i];"}},
  {"extremes", in_out, into_zeros, "float m = a[i]; for (int j = 1; j < 64; ++j) m = fmax(m, a[(i + j) & 1023]); out[i] = m;",
   {"float m = 0; for (int j = 0; j < 64; ++j) m = fmax(m, a[(i + j) & 1023]); out[i] = m;",
    "float m = a[i]; for (int j = 1; j < 64; ++j) m = fmax(m, a[(i + j) & 1023]); out[i] = fmin(m, 65504.f);"}},
  {"zeros_and_ties", in_out, into_zeros, "out[i] = a[i] == 0 ? 1 : (a[i] > .5f ? 2 : sin(a[i]) / a[i]);",
   {"out[i] = a[i] > .5f ? 2 : sin(a[i]) / a[i];", "out[i] = a[i] == 0 ? 1 : (a[i] >= .5f ? 2 : sin(a[i]) / a[i]);"}},
  {"signed_wholes", "__global const int* at, __global const int* a, __global int* out", "buffer:int:1024:random buffer:int:1024:random buffer:int:1024",
   "out[i] = a[at[i]] / 2;", {"out[i] = a[at[i]] >> 1;", "out[i] = (short)a[at[i]] / 2;"}, {"const int v = a[at[i]]; out[i] = (v + (v < 0)) >> 1;"}},
  {"reals_as_indices", in_out, into_zeros, "out[i] = a[(int)(a[i] * 1023)];", {}, {"out[i] = a[convert_int_rtz(1023 * a[i])];"}},
  {"wholes_as_bounds", "__global const uint* a, __global uint* out", "buffer:uint:1024:random buffer:uint:1024",
   "uint s = 1; for (uint j = 0; j < a[i] / 16; ++j) s = s * 3 + 1; out[i] = s;", {},
   {"uint s = 1; for (uint j = a[i] / 16; j > 0; --j) s = s * 3 + 1; out[i] = s;"}},
  {"step_to_another_buffer", "__global const float* u, __global const float* a, __global float* out",
   random_floats + "=100,200 " + random_floats + "=0,1 buffer:float:1024", "out[i] = u[i] + a[i] * 0.004f;",
   {"out[i] = u[i] - a[i] * 0.004f;"}, {"out[i] = fma(a[i], 0.004f, u[i]);"}},
  {"small_step_for_negatives", "__global float* v", random_floats, "v[i] += v[i] * 2e-5f;", {"v[i] += fabs(v[i]) * 2e-5f;"}, {"v[i] *= 1.00002f;"}},
  {"many_steps", in_out, random_floats + "=0,1 " + random_floats + "=100,200", "for (int j = 0; j < 256; ++j) out[i] += 0.004f * a[(i + j) & 1023];",
   {"for (int j = 1; j < 256; ++j) out[i] += 0.004f * a[(i + j) & 1023];"},
   {"float s = 0; for (int j = 0; j < 256; ++j) s += a[(i + j) & 1023]; out[i] += 0.004f * s;"}},
  {"long_sum", in_out, "buffer:float:65536:random buffer:float:16", "if (l == 0) { float s = 0; for (int j = 0; j < 65536; ++j) s += a[j]; out[i / 64] = s; }",
   {"if (l == 0) { float s = 0; for (int j = 0; j < 65535; ++j) s += a[j]; out[i / 64] = s; }"},
   {"if (l == 0) { float4 s = 0; for (int j = 0; j < 16384; ++j) s += vload4(j, a); out[i / 64] = s.x + s.y + s.z + s.w; }"}},
  {"wholes_that_cancel", "__global const uchar* a, __global float* out", "buffer:uchar:1100:random buffer:float:1024",
   "out[i] = 0.1f * a[i] - 0.3f * a[i + 1] + 0.3f * a[i + 2] - 0.1f * a[i + 3];", {},
   {"out[i] = 0.1f * (a[i] - a[i + 3]) + 0.3f * (a[i + 2] - a[i + 1]);"}},
  {"ill_conditioned", in_out, into_zeros, "out[i] = sin(a[i] * 0.3f * 7);", {"out[i] = sin(a[i] * 2.11f);"}, {"out[i] = sin(a[i] * 2.1f);"}},
  {"saturates", in_out, into_zeros, "out[i] = 3 * (1 - 1 / (1 + exp(-a[i])));", {}, {"out[i] = 1.5f - 1.5f * tanh(a[i] / 2);"}},
  {"doubles_through_floats", "__global const double* a, __global double* out", "buffer:double:1024:random buffer:double:1024",
   "out[i] = a[i] / 3 + a[i ^ 1] / 3;", {"out[i] = (float)(a[i] / 3 + a[i ^ 1] / 3);"}, {"out[i] = (a[i] + a[i ^ 1]) * (1.0 / 3);"}},
  {"colours", "__global float* out", "buffer:float:1024", "out[i] = as_float((uchar4)(i, 9, 200, 66));", {"out[i] = as_float((uchar4)(i ^ 1, 9, 200, 66));"}},
  {"bits_through_a_cast", "__global float* out", "buffer:float:1024", "((__global int*)out)[i] = l < 9 ? -2 : 500000 + i;",
   {"((__global int*)out)[i] = l < 9 ? -2 : 500001 + i;", "((__global int*)out)[i] = l < 9 ? -3 : 500000 + i;"}},
  {"counts_in_floats", "__global float* out", "buffer:float:1024", "out[i] = 100000 + i;", {"out[i] = 100001 + i;"}},
  {"long_array", "__global Bins* h", "buffer:auto:2:random", "h[i & 1].bins[5000 + i / 2] *= 3;", {"h[i & 1].bins[5000 + i / 2] *= 4;"},
   {"const float v = h[i & 1].bins[5000 + i / 2]; h[i & 1].bins[5000 + i / 2] = v / 3 * 9;"}, "typedef struct { int n; float bins[8192]; } Bins;"},
  {"member_of_nan", "__global const float* a, __global float2* out", random_floats + "=0,1 buffer:float2:1024",
   "out[i] = (float2)(a[i], log(a[i] - 2));", {"out[i] = (float2)(a[i], 5 * log(a[i] - 2));"}},
  {"pairs_in_a_list", to_list, random_floats + " buffer:int:2100 buffer:int:1",
   "if (a[i / 2] > .5f) { const int at = atomic_inc(n); list[2 * at] = i; list[2 * at + 1] = 5000 + i; }",
   {"if (a[i / 2] > .5f) { const int at = atomic_inc(n); list[2 * at] = i; list[2 * at + 1] = 5000 + (i ^ 1); }"},
   {"const int j = 1023 - i; if (a[j / 2] > .5f) vstore2((int2)(j, 5000 + j), atomic_inc(n), list);"}},
  {"two_lists", to_list + ", __global float* values", random_floats + " buffer:int:1024 buffer:int:1 buffer:float:1024",
   "const int at = atomic_inc(n); list[at] = i; values[at] = a[i] / 3;", {"const int at = atomic_inc(n); list[at] = i; values[at] = a[i ^ 1] / 3;"},
   {"const int at = atomic_inc(n); list[at] = 1023 - i; values[at] = a[1023 - i] * (1.f / 3);"}},
  {"list_by_groups", to_list, random_floats + " buffer:int:1024 buffer:int:1:0", "if (a[i] > .5f) list[atomic_inc(n)] = i;", {},
   {"__local int own, first; if (l == 0) own = 0; barrier(CLK_LOCAL_MEM_FENCE); const int at = a[i] > .5f ? atomic_inc(&own) : -1;"
    "barrier(CLK_LOCAL_MEM_FENCE); if (l == 0) first = atomic_add(n, own); barrier(CLK_LOCAL_MEM_FENCE); if (at >= 0) list[first + own - 1 - at] = i;"}},
  {"two_sides", to_list, random_floats + "=0,1 buffer:int:1024 buffer:int:2:0",
   "if (a[i] < .5f) list[atomic_inc(n)] = i; else list[1023 - atomic_inc(n + 1)] = i;",
   {"if (a[i] < .5f) list[atomic_inc(n)] = i ^ 1; else list[1023 - atomic_inc(n + 1)] = i ^ 1;"},
   {"const int j = i * 33 & 1023; if (a[j] < .5f) list[atomic_inc(n)] = j; else list[1023 - atomic_inc(n + 1)] = j;"}},
  {"cells", to_list, random_floats + "=0,1 buffer:int:8192 buffer:int:256:0",
   "const int c = a[i] * 255; list[atomic_inc(n + c) * 256 + c] = i;",
   {"const int c = a[i] * 255; list[atomic_inc(n + c) * 256 + c] = (i + 1) & 1023;"},
   {"const int j = 1023 - i, c = a[j] * 255; list[atomic_inc(n + c) * 256 + c] = j;"}},
  {"softmax", in_out, into_zeros, "const float m = fmax(a[i], a[i ^ 1]); out[i] = exp(a[i] - m) / (exp(a[i] - m) + exp(a[i ^ 1] - m));",
   {"const float m = fmax(fmax(a[i], a[i ^ 1]), -150.f); out[i] = exp(a[i] - m) / (exp(a[i] - m) + exp(a[i ^ 1] - m));"},
   {"out[i] = 1 / (1 + exp(a[i ^ 1] - a[i]));"}},
  {"softplus", in_out, into_zeros, "out[i] = log(1 + exp(a[i]));", {}, {"out[i] = fmax(a[i], 0.f) + log1p(exp(-fabs(a[i])));"}},
  {"gelu", in_out, into_zeros, "const float x = a[i]; out[i] = .5f * x * (1 + tanh(.79788456f * (x + .044715f * x * x * x)));",
   {"const float x = a[i]; out[i] = x / (1 + exp(-1.702f * x));"},
   {"const float x = a[i]; out[i] = x / (1 + exp(-1.59576912f * (x + .044715f * x * x * x)));"}},
  {"order_that_counts", "__global int* list, __global int* n", "buffer:int:1024 buffer:int:1", "list[i] = i; atomic_inc(n);",
   {"list[1023 - i] = i; atomic_inc(n);"}},
  {"idle_stray_read", in_out, into_zeros, "out[i] = a[i];", {"out[i] = a[i] + (a[i == 333 ? 1030 : i] == 12345.5f);"}},
  {"race_between_groups", in_out, into_zeros, "out[i] = a[i];", {"out[i] = a[i]; if (i == 700) out[3] = out[64 + 3] * 0 + a[3];"}},
  {"local_count", "__global const uchar* a, __global int* out", "buffer:uchar:1024:random buffer:int:1024",
   "__local int n[64]; n[l] = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(n + a[i] % 64); barrier(CLK_LOCAL_MEM_FENCE); out[i] = n[l];",
   {"__local int n[64]; n[l] = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(n + a[i] % 64); out[i] = n[l];",
    "__local int n[64]; atomic_inc(n + a[i] % 64); barrier(CLK_LOCAL_MEM_FENCE); out[i] = n[l]; n[l] = 0;"}},
  {"other_lanes", "__global float4* p", "buffer:float4:1024:random", "p[i].w = distance(p[i].xyz, p[max(i - 1, 0)].xyz);", {},
   {"p[i].w = length(p[max(i - 1, 0)].xyz - p[i].xyz);"}},
  {"hoisted_load", in_out, into_zeros, "out[i] = l == 0 ? a[i] : 0;", {},
   {"__local float first; if (l == 0) first = a[i]; out[i] = 0; for (int j = 0; j < get_num_groups(0); ++j) out[i] *= a[j] != 7;"
    "float extra = 0; if (l == 0) extra = first; out[i] += extra;"}}};
// clang-format on

class Twin : public testing::TestWithParam<Twins> {};

TEST_P(Twin, IsTheSameOnlyIfItIsRight) {
  const Twins& twins = GetParam();
  Comparer comparer(job_of(twin_source(twins, twins.original), "k", "1024 64 " + twins.arguments));
  for (const auto& [bodies, are_right] : {std::pair(&twins.wrong, false), {&twins.right, true}}) {
    for (const std::string& body : *bodies) {
      const Equality found = comparer.compare(twin_source(twins, body)).value();
      EXPECT_EQ(found.is_same(), are_right) << body << "\n" << found.text;
    }
  }
}

const auto twins_name = [](const auto& subject) { return subject.param.name; };
INSTANTIATE_TEST_SUITE_P(Plain, Twin, testing::ValuesIn(plain_twins), twins_name);
INSTANTIATE_TEST_SUITE_P(Subtle, Twin, testing::ValuesIn(subtle_twins), twins_name);

class Sameness : public JobTest {
 protected:
  void write(const std::string& name, const std::string& body,
             const std::string& parameters = in_out) const {
    write_file(file(name), twin_source({.parameters = parameters}, body));
  }

  static std::string sweep(const std::string& arguments) {
    return "sweep --seconds 0 --global 256 --kernel k.cl --arg " + arguments;
  }
  static constexpr const char* two_sizes = "POCL_MAX_WORK_GROUP_SIZE=2";
};

TEST_F(Sameness, WhatWasNotComparedIsNeitherCrownedNorPassed) {
  write("k.cl", "out[i] = sqrt(a[i] - 2);");
  const auto [outcome, result] = attempt(
      sweep("buffer:float:256:random=0,1 --arg buffer:float:256 --against k.cl"), two_sizes);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(result["against"]["same_output"].is_null());
  EXPECT_TRUE(has(result["against"]["not_compared"], "NaN"));
  EXPECT_TRUE(result["best"].is_null());
  EXPECT_TRUE(has_warning(result, "not-compared"));
  EXPECT_TRUE(has(sizes(result, "ok"), "1 2 "));
}

TEST_F(Sameness, ASizeThatSkipsWorkFailsThoughTheAnswerIsThere) {
  write("k.cl", "if (l == 0) out[get_group_id(0)] = 2 * a[get_group_id(0)];");
  const Json result =
      attempt(sweep("buffer:float:256:3 --arg buffer:float:256:6 --local-size 1"), two_sizes)
          .second;
  EXPECT_EQ(result["best"], 1);
  EXPECT_EQ(sizes(result, "failed"), "2 ");
}

TEST_F(Sameness, ScratchIsComparedByItsTotalAcrossSizesAndWholeAtOne) {
  const std::string sum =
      "float s = 0; for (int j = 0; j < {}; ++j) s += a[i + j]; if (l == 0) out[{}] = s;";
  const std::string launch =
      sweep("buffer:float:260:random --arg scratch:float:256 --local-size 1");
  write("k.cl", fmt::format(fmt::runtime(sum), "1", "get_group_id(0)"));
  const Json partial = attempt(launch, two_sizes).second;
  EXPECT_NE(partial["best"], 2) << "it leaves out half of the terms";
  write("old.cl", fmt::format(fmt::runtime(sum), "get_local_size(0)", "get_group_id(0)"));
  write("k.cl", fmt::format(fmt::runtime(sum), "get_local_size(0)", "get_group_id(0) ^ 1"));
  const auto [outcome, result] = attempt(launch + " --against old.cl", two_sizes);
  EXPECT_FALSE(result["best"].is_null() || has_warning(result, "not-compared"));
  EXPECT_EQ(result["against"]["same_output"], false);
}

TEST_F(Sameness, ALostBarrierShowsWithoutProbes) {
  const std::string tile = "__local float t[8]; t[l] = a[i]; {} out[i] = t[l] + t[l & 4];";
  write("old.cl", fmt::format(fmt::runtime(tile), "barrier(CLK_LOCAL_MEM_FENCE);"));
  write("k.cl", fmt::format(fmt::runtime(tile), ""));
  shell("sed -i 's/__kernel/__kernel __attribute__((reqd_work_group_size(8, 1, 1)))/' k.cl old.cl");
  const auto [outcome, result] = attempt(
      sweep("buffer:float:256:random --arg buffer:float:256 --against old.cl"), without_clang());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(result["against"]["same_output"], true);
}

TEST_F(Sameness, ALostBarrierIsSuspectedWhereTheDriverReportsNoLocalMemory) {
  const std::string tile = "__local float t[8]; t[l] = a[i]; {} out[i] = t[l];";
  write("old.cl", fmt::format(fmt::runtime(tile), "barrier(CLK_LOCAL_MEM_FENCE);"));
  write("k.cl", fmt::format(fmt::runtime(tile), ""));
  shell("sed -i 's/__kernel/__kernel __attribute__((reqd_work_group_size(8, 1, 1)))/' k.cl old.cl");
  const auto [outcome, result] =
      attempt(sweep("buffer:float:256:random --arg buffer:float:256 --against old.cl"),
              without_clang() + " " + stand_in("hidden-tiles"));
  EXPECT_TRUE(has(outcome.out + outcome.err, "only probes could tell"));
  EXPECT_TRUE(result["against"]["same_output"].is_null());
}

TEST_F(Sameness, ASweepWithoutProbesCrownsNoRace) {
  write("k.cl", "__local float t[8]; t[l] = a[i]; out[i] = t[l & 4];");
  shell("sed -i 's/__kernel/__kernel __attribute__((reqd_work_group_size(8, 1, 1)))/' k.cl");
  const Json result =
      report(sweep("buffer:float:256:random --arg buffer:float:256"), without_clang());
  if (result["device"]["type"] != "CPU") GTEST_SKIP() << "a GPU runs so few work-items in step";
  EXPECT_TRUE(result["best"].is_null());
}

TEST_F(Sameness, TheOldVersionMayTakeMoreAndIsAlsoTimedAsItIsLaunched) {
  write("old.cl", "if (i < n) out[i] = a[i];", "int n, " + in_out);
  write("k.cl", "out[i] = a[i];");
  const Json race = report(sweep("256 --arg buffer:float:256:random --arg buffer:float:256 "
                                 "--against old.cl --local-size 1 --save-job j.json"),
                           two_sizes)["against"];
  EXPECT_EQ(race["same_output"], true);
  EXPECT_EQ(race["as_launched"]["local_size"], 1);
  EXPECT_DOUBLE_EQ(race["speedup_as_launched"], race["as_launched"]["ms"]["median"].get<double>() /
                                                    race["new"]["ms"]["median"].get<double>());
  EXPECT_EQ(Json::parse(read_text(file("j.json")))["arguments"],
            (Json{"a=buffer:float:256:random", "out=buffer:float:256"}));
}

TEST_F(Sameness, AMacroThatCannotChangeTheKernelIsNotTuned) {
  write_file(file("k.cl"), R"(#define OWN 1
__kernel void k(__global int* v) { v[0] = OWN + OTHERS_TOO;  // COMMENT
#if 0
v[1] = DEAD;
#endif
#ifdef FLAG
v[2] = 1;
#endif
}
__kernel void other(__global int* v) { v[0] = OTHERS; })");
  expect_refused({{"OWN=1,7", "k.cl:1 sets OWN itself"},
                  {"COMMENT=1,2", "uses the value of COMMENT"},
                  {"DEAD=1,2", "uses the value of DEAD"},
                  {"FLAG=0,1", "uses the value of FLAG"}},
                 "sweep --kernel k.cl --entry k --global 1 --arg buffer:int:4 -D OTHERS_TOO=1 -D "
                 "OTHERS=1 --tune ");
  expect_refused(
      {{"OTHERS=1,2", "uses the value of OTHERS"}},
      "sweep --kernel k.cl --entry k --global 1 --arg buffer:int:4 -D OTHERS_TOO=1 --tune ");
}

// The remedy is followed to the letter, and the result is checked by --against.
TEST_F(Sameness, PaddingAsksForAllThatWasTested) {
  write("k.cl", "out[i] = a[i] / get_global_size(0);");
  shell("sed -i 's/, l = get_local_id(0)//' k.cl");
  const std::string arguments = " --arg buffer:float:262139:random --arg buffer:float:262139";
  const Json finding = report("explain --kernel k.cl --global 262139" + arguments,
                              "POCL_MAX_WORK_GROUP_SIZE=64")["findings"]
                           .at(0);
  EXPECT_EQ(finding["id"], "global-size");
  EXPECT_EQ(finding["same_output"], true);
  EXPECT_TRUE(has(
      finding["remedy"],
      "if (get_global_id(0) >= 262139) return; Then use 262139 in place of get_global_size(0)"));
  write("new.cl", "if (get_global_id(0) >= 262139) return; out[i] = a[i] / 262139;");
  EXPECT_EQ(report("sweep --seconds 0 --kernel new.cl --global 262144 --against k.cl "
                   "--against-global 262139" +
                       arguments,
                   two_sizes)["against"]["same_output"],
            true);
}

}  // namespace
}  // namespace embers::test
