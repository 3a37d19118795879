// Each rewrite's patch, and that what is offered as legal keeps the results.
#include <fmt/ranges.h>

#include <random>

#include "base/files/output_file.hpp"
#include "kernel/fix/patch.hpp"
#include "support/drafting.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  return canonical_name(info.param);
}

std::vector<std::string> rewrite_ids() {
  std::vector<std::string> ids;
  for (const Rewrite* rewrite : built_in_rewrites()) ids.emplace_back(rewrite->id);
  return ids;
}

using EachRewrite = testing::TestWithParam<std::string>;

// The input's first line has its launch. A patch that differs is left in the working folder.
TEST_P(EachRewrite, GivesItsPatch) {
  const std::string stem = FIXTURES "/rewrites/" + GetParam();
  const std::string input = read_text(stem + ".cl");
  const size_t start = input.find("--global");
  Job job = job_from("--kernel /dev/null " + input.substr(start, input.find('\n', start) - start));
  job.kernel = std::make_shared<KernelFile>(expand_kernel(GetParam() + ".cl", input, {}));
  // It takes no device, as the arguments that matter are in the comment as NAME=NUMBER.
  KernelFacts facts{.entry = "run"};
  for (const std::string& text : job.arguments) {
    const auto [name, value] = split_assignment(text, "");
    if (value.starts_with("buffer:"))
      facts.buffers[name] = {4 * std::stoi(value.substr(value.rfind(':') + 1))};
    if (!value.starts_with("buffer:")) facts.wholes[name] = std::stoi(value);
  }
  Drafts drafts(job, facts,
                {.type = DeviceType::gpu,
                 .compute_units = 16,
                 .max_local_size = 1024,
                 .local_memory_bytes = 49152},
                preprocess(job.kernel->source, "", {}), {Precision::lossy});
  const Rewrite& rewrite = **std::ranges::find(built_in_rewrites(), GetParam(), &Rewrite::id);
  const std::vector<Pick> options = drafts.options({}, rewrite.stage);
  const auto own = std::ranges::find(options, &rewrite, &Pick::rewrite);
  ASSERT_NE(own, options.end());
  Picks picks;
  picks.at(static_cast<size_t>(rewrite.stage)) = *own;
  const std::string patch = Patch(*job.kernel, drafts.commented(*drafts.derive(picks))).diff();
  if (patch != read_text(stem + ".patch")) write_file(GetParam() + ".patch", patch);
  EXPECT_EQ(patch, read_text(stem + ".patch"));
}
INSTANTIATE_TEST_SUITE_P(, EachRewrite, testing::ValuesIn(rewrite_ids()), test_name);

using Fixable = testing::TestWithParam<std::string>;

TEST_P(Fixable, KeepsItsResultsUnderEveryKindOfOffer) {
  Drafting drafting(launched_job("fixable.cl", GetParam()));
  const std::vector<const Draft*> drafts = drafting.samples();
  EXPECT_FALSE(drafts.empty());
  fmt::print("{}: {}\n", GetParam(), fmt::join(drafting.offered(), " "));
  for (const Draft* draft : drafts)
    EXPECT_EQ(
        drafting.fault_of(
            *draft, draft->picks[static_cast<size_t>(Rewrite::Stage::groups)].rewrite != nullptr),
        "");
}
INSTANTIATE_TEST_SUITE_P(, Fixable, testing::ValuesIn(launched_kernels("fixable.cl")), test_name);

using Trap = testing::TestWithParam<std::string>;

TEST_P(Trap, KeepsItsResultsUnderEveryKindOfOffer) {
  Drafting drafting(launched_job("traps.cl", GetParam()));
  const std::vector<const Draft*> drafts = drafting.samples();
  EXPECT_FALSE(drafts.empty());
  for (const Draft* draft : drafts) EXPECT_EQ(drafting.fault_of(*draft, true), "");
}
INSTANTIATE_TEST_SUITE_P(, Trap, testing::ValuesIn(launched_kernels("traps.cl")), test_name);

TEST(Traps, GetNoRewriteOfTheirLoops) {
  for (const char* kernel :
       {"running_total", "smooth_and_discount", "until_marker", "pair_sums", "fold_in_place",
        "diagonal_update", "first_peak", "whole_balance", "overlapping_frames", "fill_gaps",
        "compensated_sum", "guarded_twin", "flat_lengths"}) {
    Drafting drafting(launched_job("traps.cl", kernel));
    std::set<std::string_view> ids;
    for (const Rewrite::Stage stage : {Rewrite::Stage::accumulators, Rewrite::Stage::range,
                                       Rewrite::Stage::groups, Rewrite::Stage::loops}) {
      for (const Pick& pick : drafting.drafts.options({}, stage)) ids.insert(pick.rewrite->id);
    }
    EXPECT_GT(ids.erase("unroll") + ids.erase("local-size"), 0U) << kernel;
    EXPECT_EQ(ids, std::set<std::string_view>()) << kernel;
  }
}

TEST(Traps, KeepTheirDoublesAndTheirEmptyLoops) {
  EXPECT_EQ(Drafting(launched_job("traps.cl", "clock_phase")).offered().count("float-constants"),
            0U);
  Drafting ragged(launched_job("traps.cl", "ragged_sums"));
  EXPECT_TRUE(has(ragged.drafts.derive({{{}, {}, {}, {&register_sums}}})->text, "if (i < n)"));
}

TEST(Macros, AreKeptAndWhatAProofSawInThemIsAssumed) {
  const auto job_for = [](const std::string& body) {
    Job job = job_from(
        "--kernel /dev/null --global 64x64 --arg buffer:float:8Ki --arg buffer:float:8Ki --arg 64");
    job.kernel = std::make_shared<KernelFile>(
        expand_kernel("k.cl",
                      "#ifndef M_PI_F\n#error\n#endif\n#define PAD 1\n#define AT(r, c) ((r) * (n + "
                      "PAD) + (c))\n#define X(v) v.x\n"
                      "kernel void k(global const float* a, global float* c, int n) {\n  int j = "
                      "get_global_id(0), i = get_global_id(1);\n" +
                          body + "}\n",
                      {}));
    return job;
  };
  Drafting tiled(
      job_for("  float s = 0;\n  for (int k = 0; k < n; k++) s += a[AT(i, k)] * a[AT(k, j)];\n  "
              "c[AT(i, j)] = s * M_PI_F + X(vload2(0, a));\n"));
  Picks picks;
  picks[static_cast<size_t>(Rewrite::Stage::groups)] =
      tiled.drafts.options({}, Rewrite::Stage::groups).at(0);
  const std::string text = tiled.drafts.commented(*tiled.drafts.derive(picks));
  EXPECT_TRUE(has(text, "? a[AT(k, j)] : 0;"));
  EXPECT_TRUE(has(text, "; AT expands as it did"));

  const std::string turned = "  c[j * n + i] = a[j * n + i] / n;\n#ifdef STRIPES\n";
  EXPECT_EQ(Drafting(job_for(turned + "  if (get_global_id(0) % 2) c[j * n + i] = 0;\n#endif\n"))
                .offered()
                .count("swap-dimensions"),
            0U);
  Drafting branched(job_for(turned + "  c[j * n + i] = 0;\n#endif\n"));
  for (const Draft* draft : branched.samples()) {
    EXPECT_FALSE(has(Patch(*branched.study.worker.version(0).kernel, draft->text).diff(), "#line"));
    const bool moves = !draft->plan.keeps_launch();
    EXPECT_EQ(static_cast<bool>(has(branched.drafts.commented(*draft), "each #if takes")), moves);
  }
}

// Each work-item writes only its own row of `out`, so there is no race, but its turns may need each
// other. A plain nest has one loop and no totals, which spreading needs.
class RandomNest {
 public:
  RandomNest(unsigned seed, bool is_plain) : random_(seed), is_plain_(is_plain) {}

  std::string source() {
    const bool is_plane = below(3) == 0;
    std::string text = fmt::format(
        "kernel void run(global const uint* a, global const uint* b, global uint* out, int n, int "
        "m, int ld) {{\n  int i = {};\n  int j;\n{}",
        pick({"get_global_id(0)", "get_local_size(0) * get_group_id(0) + get_local_id(0)"}),
        is_plane ? "  int y = get_global_id(1);\n" : "  const int y = 0;\n");
    const bool returns = below(2) == 0;
    text += returns ? "  if (i >= n || y >= 19) return;\n"
                    : fmt::format("  if (i < n && y < 19{}) {{\n",
                                  pick({"", "", " && i >= y", " && i > 0"}));
    text += "  const int row = (y * n + i) * ld;\n  uint s = i, t = 1;\n";
    const bool has_totals = !is_plain_ && below(3) > 0;
    for (unsigned loops = is_plain_ ? 1 : 1 + below(2); loops > 0; --loops) {
      if (below(3) == 0) text += "  " + statement("3", has_totals) + "\n";
      text += fmt::format(
          "  for (j = {}; j {}; {}) {{\n", pick({"1", "1", "2", "i % 5 + 1", "i + 1"}),
          pick({"< m", "< m", "<= m - 2", "< m - i"}), pick({"j++", "j++", "++j", "j += 2"}));
      for (unsigned lines = 1 + below(2); lines > 0; --lines)
        text += "    " + statement("j", has_totals) + "\n";
      text += "  }\n";
    }
    if (has_totals)
      text +=
          fmt::format("  out[row] += s + t{};\n", pick({"", "", "", " + j", " + out[row + 5]"}));
    return text + (returns ? "}\n" : "  }\n}\n");
  }

 private:
  unsigned below(size_t count) { return static_cast<unsigned>(random_() % count); }
  std::string pick(const std::vector<std::string>& list) { return list.at(below(list.size())); }

  std::string element(const std::string& j) {
    return "out[row + " +
           pick({j, j, j, j, j + " - 1", j + " + 1", "m - " + j, "2 * " + j, "m + " + j, "0", "4",
                 j + " / 2"}) +
           "]";
  }
  std::string value(const std::string& j, bool has_totals) {
    const std::string load =
        pick({"a[i * ld + " + j + "]", "a[" + j + " * ld + i]",
              "a[i * ld + " + j + "] * b[y * ld + " + j + "]", "b[" + j + "]"});
    return below(3) > 0
               ? load
               : load + " + " + (has_totals && below(2) == 0 ? pick({"s", "t"}) : element(j));
  }
  std::string statement(const std::string& j, bool has_totals) {
    const std::string right = value(j, has_totals);
    if (below(12) == 0 && j == "j")
      return fmt::format("if ({} % 23 == 0) {};", right, pick({"break", "continue", "return"}));
    if (below(8) == 0)
      return fmt::format("for (int k = 0; k < {}; k++) out[row + {}] += a[k * ld + {}];",
                         pick({"2", "3"}), pick({j, "2 * " + j + " + k", j + " + k"}), j);
    const std::string guard = below(6) == 0 ? "if (b[" + j + "] % 3 > 0) " : "";
    if (!has_totals || below(3) == 0)
      return guard + element(j) + pick({" = ", " += ", " ^= "}) + right + ";";
    return guard +
           pick({"s += " + right, "s += " + right, "s = s - " + right, "s = max(s, " + right + ")",
                 "t ^= " + right, "t = " + right, "s = 3 * s + " + right,
                 "if (" + right + " < t) t = " + right, "t++"}) +
           ";";
  }

  std::mt19937 random_;
  bool is_plain_;
};

void expect_random_nests_kept(unsigned first_seed, unsigned count,
                              const std::set<std::string>& must_be_met, bool are_plain = false) {
  std::set<std::string> met;
  unsigned dependent = 0;
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    const std::string source = RandomNest(seed, are_plain).source();
    Job job = job_from(fmt::format(
        "--kernel /dev/null --global {} --arg buffer:uint:8192:random --arg "
        "buffer:uint:8192:random --arg buffer:uint:65536:random --arg 29 --arg 37 --arg 81",
        source.find("get_global_id(1)") != std::string::npos ? "32x20" : "32"));
    job.kernel = std::make_shared<KernelFile>(expand_kernel("nest.cl", source, {}));
    Drafting drafting(job);
    bool is_shared = false;
    for (const Draft* draft : drafting.samples()) {
      const auto has = [&](std::string_view id) {
        return std::ranges::any_of(draft->steps(),
                                   [&](const Draft* step) { return step->rewrite->id == id; });
      };
      // The others move no statement.
      if (has("unroll") || (has("local-size") && (has("spread-loop") || !has("register"))))
        continue;
      is_shared |= has("share-loop");

      for (const Draft* step : draft->steps()) met.emplace(step->rewrite->id);
      EXPECT_EQ(drafting.fault_of(*draft, has("share-loop")), "") << "seed " << seed;
    }
    dependent += is_shared ? 0 : 1;
  }
  EXPECT_GT(dependent, 0U);
  EXPECT_TRUE(std::ranges::includes(met, must_be_met)) << fmt::format("{}", fmt::join(met, " "));
}

TEST(RandomNests, KeepTheirResults) { expect_random_nests_kept(1, 3, {"share-loop"}); }

TEST(ManyRandomNests, KeepTheirResults) {
  expect_random_nests_kept(100, 60, {"register", "share-loop", "spread-loop"});
  expect_random_nests_kept(200, 60, {"register", "share-loop"});
}

TEST(ManyRandomNests, KeepTheirResultsWhenSpread) {
  expect_random_nests_kept(300, 60, {"spread-loop"}, true);
}

}  // namespace
}  // namespace embers::test
