// The check of equality on the real-style kernels: seeded wrong changes, and right rewrites.
#include <random>
#include <regex>

#include "kernel/arguments/contents.hpp"
#include "kernel/worker/job_runner.hpp"
#include "support/comparing.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

constexpr size_t mutants_each = 12;

struct Subject {
  std::string file, entry, launch;
  std::vector<std::pair<std::string, std::string>> rewrites;  // each a text, and what replaces it
};

std::ostream& operator<<(std::ostream& out, const Subject& subject) { return out << subject.entry; }

// clang-format off
const std::vector<Subject> mutated{
  {"algebra", "axpy", "256 64 500 1.5 buffer:float:1100:random 3 2 buffer:float:1100:random 1 2",
   {{"return a * b + c;", "return fma(a, b, c);"},
    {"int id = get_global_id(0); id < n; id += get_global_size(0)", "int id = n - 1 - get_global_id(0); id >= 0; id -= get_global_size(0)"}}},
  {"algebra", "complex_scale", "256 32 250 0.6,-0.8 buffer:float2:256:random",
   {{"(complex_real)(alpha.x * x[i].x - alpha.y * x[i].y, alpha.x * x[i].y + alpha.y * x[i].x)", "alpha.x * x[i] + alpha.y * (float2)(-x[i].y, x[i].x)"},
    {"if (i < n)\n", "if (i >= n) return;\n"}}},
  {"algebra", "gemv", "64 16 60 48 1.5 0.5 buffer:float:3072:random 64 buffer:float:48:random buffer:float:64:random",
   {{"int k = 0; k < n; ++k", "int k = n - 1; k >= 0; --k"},
    {"++k) sum = multiply_add(a[k * lda + row], x[k], sum);", "k += 2) sum += a[k * lda + row] * x[k] + a[(k + 1) * lda + row] * x[k + 1];"},
    {"alpha * sum + beta * y[row]", "alpha * (sum + beta / alpha * y[row])"}}},
  {"algebra", "gemm", "16x16 8x8 15 16 24 buffer:float:384:random buffer:float:384:random buffer:float:256",
   {{"int t = 0; t < K; t += 8", "int t = K - 8; t >= 0; t -= 8"}, {"a_tile[8][8], b_tile[8][8]", "a_tile[8][9], b_tile[8][9]"},
    {"a_tile[ty][k] * b_tile[k][tx]", "A[row * K + t + k] * B[(t + k) * N + col]"}}},
  {"algebra", "ell_spmv", "128 32 128 4 buffer:uint:512:random buffer:float:512:random buffer:float:512:random buffer:float:128",
   {{"index_t j = 0; j < per_row; ++j", "index_t j = per_row; j-- > 0;"},
    {"sum += values[j * rows + row] * x[columns[j * rows + row]]", "sum = fma(values[j * rows + row], x[columns[mad24(j, rows, row)]], sum)"}}},
  {"algebra", "reduce", "256 32 buffer:float:256:random scratch:float:8 local:float:1/item 250",
   {{"if (l < stride) scratch[l] += scratch[l + stride];", "const uint d = get_local_size(0) / 2 / stride; if (l % (2 * d) == 0) scratch[l] += scratch[l + d];"},
    {"partial[get_group_id(0)] = scratch[0];", "partial[get_global_id(0) / get_local_size(0)] = *scratch;"}}},
  {"algebra", "block_scan", "128 16 buffer:uint4:128:random buffer:uint4:128 local:uint:1/item",
   {{"v.y += v.x, v.z += v.y, v.w += v.z;", "v.yw += v.xz; v.zw += v.y;"}, {"sums[l] += before;", "if (l >= reach) sums[l] += before;"}}},
  {"algebra", "count_bytes", "128 32 buffer:uchar:1000:random 999 buffer:uint:256",
   {{"atomic_inc(&mine[data[i]])", "atomic_inc(&bins[data[i]])"}, {"atomic_add(&bins[b], mine[b]);", "if (mine[b] != 0) atomic_add(bins + b, mine[b]);"}}},
  {"imaging", "tone", "16x8 4x4 image:float4:16x8:random image:float4:16x8 15 7 0.5,1,1,0.9,0.8,0.7,1",
   {{"* p.balance * exp2(p.exposure)", "* (p.balance * pow(2.f, p.exposure))"}, {"pixel / (1 + pixel)", "pixel * (1 / (1 + pixel))"}}},
  {"imaging", "blur", "16x8 4x4 image:float4:16x8:random image:float4:16x8 buffer:float:5:random 2 sampler:nearest",
   {{"int d = -radius; d <= radius; ++d", "int d = radius; d >= -radius; --d"}, {"at + (int2)(d, 0)", "(int2)(clamp(at.x + d, 0, 15), at.y)"}}},
  {"imaging", "sobel", "16x8 4x4 buffer:uchar:170:random 20 3 8 16 buffer:short2:128",
   {{"PIXEL(x + 1, y) - PIXEL(x - 1, y)", "-(PIXEL(x - 1, y) - PIXEL(x + 1, y))"}, {"clamp(y, 0, rows - 1)", "max(min(y, rows - 1), 0)"}}},
  {"imaging", "to_luma", "16x8 4x4 image:uchar4:16x8:random image:uchar:16x8",
   {{"29 * c.z) >> 8", "29 * c.z) / 256"}, {"77 * c.x + 150 * c.y", "77 * (c.x + c.y) + 73 * c.y"}}},
  {"imaging", "project", "4x4x2 2x2x1 image:float4:4x4x2:random buffer:half:64 4,4,2",
   {{"(at.z * size.y + at.y) * size.x + at.x", "at.z * size.y * size.x + at.y * size.x + at.x"}, {"vstore_half(", "vstore_half_rte("}}},
  {"science", "hash_passwords", "64 16 buffer:auto:64:random buffer:uint:2:random buffer:uint:64 60",
   {{"bitselect(c, b, a)", "(c ^ (a & (b ^ c)))"}, {"a = c, c = b, b += t;", "a = c; c = b; b = c + t;"}}},
  {"science", "search_nonce", "256 32 1,2,3,4,5,6,7,8 1000 buffer:uint:1 buffer:ulong:256",
   {{"if (h >> 62 == 0) atomic_inc(found);", "atomic_add(found, h < 1UL << 62);"}, {"int round = 0; round < 8; ++round", "int round = 8; round > 0; --round"}}},
  {"science", "lennard_jones", "128 32 buffer:float4:128:random buffer:int:1024:random=0,127 buffer:float3:128 128 8 0.4 1,1,1,1",
   {{"int n = 0; n < max_neighbours; ++n", "int n = max_neighbours - 1; n >= 0; --n"}, {"1 / (r2 * r2 * r2)", "pown(r2, -3)"},
    {"d * r6 * (12 * r6 - 6) / r2", "d * (6 * r6 * (2 * r6 - 1) / r2)"}}},
  {"science", "verlet", "64 16 buffer:float4:128:random buffer:auto:128:random buffer:long:128:random=-8000000000,8000000000 0.01,0.02 120",
   {{"/ (float)0x100000000", "* 0x1p-32f"}, {"posq[i].xyz += dt.y * atoms[i].velocity;", "posq[i] = fma(dt.y, (float4)(atoms[i].velocity, 0), posq[i]);"}}},
  {"science", "n_body", "64 16 buffer:float4:64:random buffer:float4:64 local:float4:1/item 64 0.01",
   {{"pown(rsqrt(dot(d, d) + softening), 3)", "(1 / ((dot(d, d) + softening) * sqrt(dot(d, d) + softening)))"},
    {"int j = 0; j < get_local_size(0); ++j", "int j = get_local_size(0) - 1; j >= 0; --j"}, {"tile[j].xyz - me.xyz", "bodies[first + j].xyz - me.xyz"}}},
  {"science", "diffuse", "8x8x4 4x4x1 buffer:double:256:random buffer:double:256 8 8 4 0.1",
   {{"next[i] = u[i] + rate * (", "next[i] = (1 - 6 * rate) * u[i] + rate * (6 * u[i] + "}, {"u[i - 1] + u[i + 1] + u[i - nx]", "u[i - nx] + (u[i + 1] + u[i - 1])"}}},
  {"science", "bitonic_pass", "256 32 buffer:uint:256:random 3 1",
   {{"if (other < i) return;", "if (i >> pass & 1) return;"},
    {"if ((a > b) == ((i >> (stage + 1) & 1) == 0)) keys[i] = b, keys[other] = a;",
     "const bool up = (i & 2 << stage) == 0; keys[i] = up ? min(a, b) : max(a, b); keys[other] = up ? max(a, b) : min(a, b);"}}}};
// clang-format on

struct Mutant {
  std::string source, change;
  bool drops_barrier = false;
};

std::vector<Mutant> mutants_of(const std::string& source, const std::string& entry) {
  static const std::multimap<std::string_view, std::string> swaps{
      {"+", "-"},     {"-", "+"},           {"*", "+"},   {"/", "*"},   {"<", "<="},
      {"<=", "<"},    {">", ">="},          {">=", ">"},  {"==", "!="}, {"+=", "-="},
      {"+=", "="},    {"-=", "+="},         {">>", "<<"}, {"^", "|"},   {"||", "&&"},
      {"]", "^ 1]"},  {"]", "+ 1]"},        {"x", "y"},   {"y", "x"},   {"+", "+ 0 *"},
      {"-", "- 0 *"}, {"barrier", "(void)"}};
  // The body lies between the first brace after its name and the one that closes that.
  const std::regex token_form(
      R"(//.*|\d*\.?\d[\w.]*|\w+|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|\S)");
  const size_t head = source.find(" " + entry + "(");
  std::vector<Mutant> mutants;
  int depth = 0;
  for (std::sregex_iterator match(source.begin() + static_cast<ptrdiff_t>(source.find('{', head)),
                                  source.end(), token_form);
       (depth += match->str() == "{" ? 1 : (match->str() == "}" ? -1 : 0)) > 0; ++match) {
    const std::string token = match->str();
    const auto at = static_cast<size_t>((*match)[0].first - source.begin());
    std::vector<std::string> others;
    for (auto [swap, end] = swaps.equal_range(token); swap != end; ++swap)
      others.push_back(swap->second);
    if (token.find_first_not_of("0123456789") == std::string_view::npos)
      others.push_back(std::to_string(std::stoi(std::string(token)) + 1));
    for (const std::string& other : others) {
      mutants.push_back({std::string(source).replace(at, token.size(), other),
                         fmt::format("'{}' to '{}' in line {}", token, other,
                                     1 + std::ranges::count(source.substr(0, at), '\n')),
                         token == "barrier"});
    }
  }
  std::shuffle(mutants.begin(), mutants.end(), std::minstd_rand(2026));
  std::stable_partition(mutants.begin(), mutants.end(), std::mem_fn(&Mutant::drops_barrier));
  return mutants;
}

// A plain second opinion: the bits of every output, on random inputs of its own.
bool changes_result(const Comparer& comparer, const std::string& source) {
  static Watchdog watchdog([](double /*limit_s*/) { std::abort(); });
  JobRunner runner(comparer.device, watchdog);
  Job changed = comparer.job;
  changed.kernel = std::make_shared<KernelFile>(expand_kernel("k.cl", source, {}));
  runner.add_version(comparer.job);
  runner.add_version(changed);
  for (uint64_t seed = 100; seed < 110; ++seed) {
    Contents contents;
    for (ArgumentSpec spec : runner.arguments(comparer.own)) {
      spec.fill = ArgumentSpec::Fill::random;
      if (spec.bounds.empty() && spec.has_memory() && spec.type.scalar().is_real())
        spec.bounds = {-2, 2};
      if (spec.has_memory()) contents[spec.place] = content_of(spec, SIZE_MAX, seed);
    }
    std::array<std::string, 2> numbers;
    for (const size_t version : {0, 1}) {
      runner.run({version, comparer.own.size}, contents);
      for (const ArgumentSpec* output : runner.memory().outputs()) {
        const std::string bytes = runner.memory().read(*output);
        output->type.for_each_number(
            bytes.size(), [&](const Lane& /*lane*/, auto zero, size_t at, size_t /*index*/) {
              numbers.at(version) += bytes.substr(at, sizeof zero);
            });
      }
    }
    if (numbers[0] != numbers[1]) return true;
  }
  return false;
}

class RealStyle : public testing::TestWithParam<Subject> {
 protected:
  const Subject& subject_ = GetParam();
  const std::string source_ = read_text(FIXTURES "/kernels/" + subject_.file + ".cl");
  Comparer comparer_{job_of(source_, subject_.entry, subject_.launch)};
};

TEST_P(RealStyle, NoMutantThatChangesTheResultIsTheSame) {
  size_t caught = 0;
  for (const Mutant& mutant : mutants_of(source_, subject_.entry)) {
    const std::optional<Equality> found = comparer_.compare(mutant.source);
    if (found && found->is_same()) {
      EXPECT_FALSE(mutant.drops_barrier || changes_result(comparer_, mutant.source))
          << mutant.change;
    }
    if (found && !found->is_same() && ++caught == mutants_each) break;
  }
  EXPECT_EQ(caught, mutants_each);
}

TEST_P(RealStyle, EachRightRewriteIsTheSame) {
  for (const auto& [from, to] : subject_.rewrites) {
    const size_t own = source_.find(from, source_.find("void " + subject_.entry));
    const size_t at =
        own != std::string::npos ? own : source_.find(from);  // in a macro or a helper
    ASSERT_NE(at, std::string::npos) << from;
    const Equality found =
        comparer_.compare(std::string(source_).replace(at, from.size(), to)).value();
    EXPECT_TRUE(found.is_same()) << to << "\n" << found.text;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, RealStyle, testing::ValuesIn(mutated),
                         [](const auto& subject) { return subject.param.entry; });

}  // namespace
}  // namespace embers::test
