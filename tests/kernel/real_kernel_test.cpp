// Kernels in the styles of real projects, each run from the arguments that Embers suggests.
#include <fmt/format.h>

#include "base/text.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

struct RealKernel {
  const char* file;
  const char* entry;
  const char* range;
  std::vector<std::string> sizes = {};  // arguments whose suggested size cannot be right
};

const std::vector<RealKernel>& real_kernels() {
  static const std::vector<RealKernel> all{
      {"algebra", "axpy", "256"},
      {"algebra", "complex_scale", "256"},
      {"algebra", "gemv", "32", {"a=buffer:float:1024:random"}},
      {"algebra", "gemm", "16x16"},
      {"algebra", "ell_spmv", "256"},
      {"algebra", "reduce", "256"},
      {"algebra", "block_scan", "256 --local-size 8"},
      {"algebra", "count_bytes", "256"},
      {"imaging", "tone", "16x8"},
      {"imaging", "blur", "16x8"},
      {"imaging", "sobel", "16x8"},
      {"imaging", "to_luma", "16x8"},
      {"imaging", "project", "4x4x2"},
      {"science", "hash_passwords", "256"},
      {"science", "search_nonce", "256"},
      {"science", "lennard_jones", "256"},
      {"science", "verlet", "256"},
      {"science", "n_body", "64"},
      {"science", "diffuse", "4x4x4"},
      {"science", "bitonic_pass", "256"}};
  return all;
}

class RealKernels : public JobTest, public testing::WithParamInterface<size_t> {};

TEST_P(RealKernels, RunFromTheSuggestedArguments) {
  const RealKernel& kernel = real_kernels()[GetParam()];
  std::string command = fmt::format("sweep --seconds 0 --kernel {}.cl --entry {} --global {}",
                                    kernel.file, kernel.entry, kernel.range);
  const std::string suggestion = embers(command).err;
  for (std::string_view line : split(suggestion, '\n')) {
    if (!line.starts_with("--arg ")) continue;
    line.remove_prefix(6);
    for (const std::string& own : kernel.sizes) {
      if (split(own, '=')[0] == split(line, '=')[0]) line = own;
    }
    command += fmt::format(" --arg {}", line);
  }
  const Json result = report(command, "POCL_MAX_WORK_GROUP_SIZE=64");
  EXPECT_GT(result["ms"]["median"], 0);
  EXPECT_EQ(result["memory_check"], "whole") << result["warnings"];
  for (const char* id :
       {"no-output", "argument-type", "output-varies", "race", "barrier", "out-of-range"})
    EXPECT_FALSE(has_warning(result, id)) << result["warnings"];
}

const auto entry_name = [](const auto& subject) { return real_kernels()[subject.param].entry; };
INSTANTIATE_TEST_SUITE_P(First, RealKernels, testing::Range<size_t>(0, 2), entry_name);
INSTANTIATE_TEST_SUITE_P(Others, RealKernels, testing::Range<size_t>(2, real_kernels().size()),
                         entry_name);

}  // namespace
}  // namespace embers::test
