// What a launch takes of a compute unit, and the reason that is given for a slow local size.
#include <fmt/format.h>

#include "base/files/output_file.hpp"
#include "measure/sweep.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

Resources on_hopper(uint64_t registers, uint64_t local_bytes, size_t size, uint64_t items = mebi) {
  return {{registers, 0}, local_bytes,      size, divide_up(items, size), 32, 132,
          false,          nvidia_unit(9, 0)};
}

TEST(Occupancy, IsThatOfCudasCalculator) {
  struct Row {
    uint64_t registers, local_bytes;
    size_t size, groups;
    const char* limit;
  };
  for (const auto& [registers, local_bytes, size, groups, limit] :
       std::vector<Row>{{8, 0, 1, 32, "groups"},
                        {8, 0, 96, 21, "warps"},
                        {8, 0, 768, 2, "warps"},
                        {38, 31700, 32, 7, "local-memory"},
                        {38, 31700, 256, 6, "registers"},
                        {38, 31700, 1024, 1, "registers"},
                        {11, 32772, 64, 6, "local-memory"},
                        {72, 0, 64, 14, "registers"},
                        {111, 0, 128, 4, "registers"},
                        {255, 0, 128, 2, "registers"},
                        {122, 0, 1024, 0, "registers"}}) {
    const Occupancy room = on_hopper(registers, local_bytes, size).occupancy().value();
    EXPECT_EQ(std::pair(room.groups, name_of(room.limited_by)),
              std::pair(groups, std::string_view(limit)))
        << registers << " registers at " << size;
  }
}

TEST(Occupancy, IsNotGuessed) {
  Resources launch = on_hopper(32, 0, 64);
  launch.group_items = driver_local_size;
  EXPECT_FALSE(launch.occupancy());
  launch = on_hopper(32, 0, 64);
  launch.registers.reset();
  EXPECT_FALSE(launch.occupancy());
  EXPECT_FALSE(nvidia_unit(99, 0));
}

struct SweptSize {
  size_t size;
  double us, empty_us;
  std::string_view reason;
};

void expect_reasons(uint64_t registers, uint64_t local_bytes, uint64_t items,
                    const std::vector<SweptSize>& sizes) {
  const auto stats = [](double us) { return summarise(std::vector(9, us / 1000)); };
  std::vector<SizedRun> runs(sizes.size());
  std::ranges::transform(sizes, runs.begin(), [&](const SweptSize& one) {
    return SizedRun{on_hopper(registers, local_bytes, one.size, items), stats(one.us),
                    stats(one.empty_us)};
  });
  const SizedRun& best =
      *std::ranges::min_element(runs, {}, [](const SizedRun& run) { return run.ms.median; });
  for (size_t i = 0; i < sizes.size(); ++i) {
    const std::optional<Slowdown> found = why_slower(runs[i], best, runs);
    EXPECT_EQ(found ? name_of(found->handicap) : "", sizes[i].reason) << "at " << sizes[i].size;
  }
}

// The times are an H200's, for kernels that were written to suffer from one thing each.
TEST(SlowSizes, ArithmeticSuffersFromIdleLanesAndNotFromHalfTheWarps) {
  expect_reasons(16, 0, 3 * mebi,
                 {{1, 6200, 1900, "idle-lanes"},
                  {16, 397, 125, "idle-lanes"},
                  {32, 202, 65.7},
                  {64, 202, 36.7},
                  {768, 209, 9.4}});
}

TEST(SlowSizes, AStreamSuffersFromItsLaunchesEvenWhereItFillsTheDevice) {
  expect_reasons(8, 0, 24 * mebi,
                 {{16, 948, 948, "group-launches"},
                  {64, 240, 239, "group-launches"},
                  {256, 74.9, 61.9},
                  {768, 99.3, 24.3, "occupancy"},
                  {1024, 86.7, 19.5}});
}

TEST(SlowSizes, ChasedPointersSufferFromTooFewWarps) {
  expect_reasons(11, 32772, 4 * mebi,
                 {{32, 1930, 84.9, "occupancy"},
                  {256, 291, 16.9, "occupancy"},
                  {512, 237, 11.3},
                  {1024, 240, 9.2}});
}

TEST(SlowSizes, IdleLanesAreNotBlamedForMoreThanTheyWaste) {
  const SizedRun best{on_hopper(38, 31700, 256), summarise({2.5})};
  const auto at_16 = [&](double ms) {
    return why_slower({on_hopper(38, 31700, 16), summarise({ms})}, best).value();
  };
  EXPECT_FALSE(at_16(5).also_lacks_warps);
  EXPECT_TRUE(has(at_16(13.1).text, "16 of them idle. It has too few warps as well."));
}

TEST(SlowSizes, AFewLongGroupsSufferFromTheLastRound) {
  expect_reasons(16, 0, 139'264,
                 {{32, 386, 8.9},
                  {128, 386, 6.8},
                  {512, 512, 5.9, "last-round"},
                  {1024, 679, 5.7, "last-round"}});
}

// Each maker's way of telling, acted out by tests/stand_in/compiler_reports.cpp.
class Registers : public JobTest {
 protected:
  Registers() {
    write_file(file("k.cl"), R"(__kernel void k(__global float* v) {
      #ifdef SPILLED
      for (volatile int n = 0; n < 2000; ++n) {}
      #endif
      v[get_global_id(0)] += 1; })");
  }

  Json run_as(const std::string& modes, const std::string& arguments,
              const std::string& more = "") const {
    return report(arguments + " --kernel k.cl --global 4096 --arg buffer:float:4096:random",
                  fmt::format("{} {} POCL_DEVICES='pthread pthread' {}", without_clang(), more,
                              stand_in(modes, {"compiler_reports", "other_machines"})));
  }

  // With one size to time.
  Json resources_as(const std::string& modes, const std::string& arguments,
                    const std::string& more = "") const {
    write_file(file("k.cl"),
               "__attribute__((reqd_work_group_size(64, 1, 1))) __kernel void k(__global float* v) "
               "{ v[get_global_id(0)] += 1; }");
    return run_as(modes, "sweep --seconds 0 " + arguments, more)["resources"];
  }
};

TEST_F(Registers, ComeFromNvidiasLogWithAWarmCacheToo) {
  const Json expected = {{"registers", 122},       {"spill_bytes", 0},
                         {"local_bytes", 0},       {"groups_per_unit", 8},
                         {"occupancy", 16.0 / 48}, {"limited_by", "registers"}};
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(resources_as("two-gpus,nvidia-log", "--device 1"), expected);
}

TEST_F(Registers, ThatSpillAreACause) {
  const Json result =
      run_as("two-gpus,nvidia-log",
             "explain --device 1 --local-size 64 --build-options=-cl-nv-maxrregcount=64");
  EXPECT_EQ(result["resources"]["spill_bytes"], 568);
  const auto spills = std::ranges::find_if(result["findings"],
                                           [](const Json& one) { return one["id"] == "spills"; });
  ASSERT_NE(spills, result["findings"].end()) << result["findings"];
  EXPECT_TRUE(has(spills->dump(), "leave out -cl-nv-maxrregcount"));
}

// LLVM writes the code objects of AMD's driver too, and its listing has the count in words.
TEST_F(Registers, ComeFromTheNoteInAmdsBinary) {
  write_file(file("k.ll"), R"(
    define amdgpu_kernel void @other() { ret void }
    define amdgpu_kernel void @k(<32 x float> addrspace(1)* %p) {
      %a = load volatile <32 x float>, <32 x float> addrspace(1)* %p
      store volatile <32 x float> %a, <32 x float> addrspace(1)* %p
      ret void
    })");
  const Outcome listed = shell(
      "llc=\"$(llvm-config --bindir)/llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 k.ll\"; "
      "$llc -filetype=obj -o k.o && $llc -o - | grep '; NumVgprs:' | tail -1 | cut -d: -f2");
  if (listed.out.empty()) GTEST_SKIP() << "LLVM's llc is missing, or cannot compile for AMD";
  const Json resources = resources_as("amd-and-layer,amd-note", "", "CODE_OBJECT=k.o");
  EXPECT_GE(resources["registers"], 32);
  EXPECT_EQ(resources["registers"], std::stoi(listed.out));
  EXPECT_EQ(resources["spill_bytes"], 0);
  EXPECT_EQ(resources["occupancy"], nullptr);
}

TEST_F(Registers, AreNotToldByIntelButItsSpillsAre) {
  const Json resources = resources_as("shared-memory,intel-query", "");
  EXPECT_EQ(resources["registers"], nullptr);
  EXPECT_EQ(resources["spill_bytes"], 1472);
}

}  // namespace
}  // namespace embers::test
