// Machines that cannot run here, acted out by tests/stand_in/other_machines.cpp.
#include "base/files/output_file.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class OtherMachine : public DisplayTest {
 protected:
  static std::string as(const std::string& machine) {
    return "POCL_DEVICES='pthread pthread' " + stand_in(machine, {"other_machines"});
  }

  // At the default count, which shows how large Embers takes the device to be.
  Json galaxy_on(const std::string& prefix) const {
    return report("--scene galaxy --size 160x90 --frames 0 --diagnose off", prefix);
  }
};

TEST_F(OtherMachine, AMacGetsTrueTimesAVerdictAndRightResults) {
  write_file(file("slow.cl"), edited_kernel(busy_loop("2000")));
  const Json run =
      report("--kernel slow.cl --particles 4096 --size 160x90 --frames 20", as("apple-silicon"));
  const double share = run["timings_ms"]["kernels"]["median"].get<double>() /
                       run["timings_ms"]["wait"]["median"].get<double>();
  EXPECT_TRUE(share > 0.5 && share < 1.1) << share;
  EXPECT_TRUE(has(run["warnings"].dump(), "multiplied by 4"));
  EXPECT_EQ(run["verdict"]["kernel_bound"], "compute");
  EXPECT_EQ(run["resolved"]["interop"], "mapped");
  const Outcome check = embers("devices --check", as("apple-silicon"));
  EXPECT_EQ(check.status, 0) << check.out;
}

TEST_F(OtherMachine, AGpuRunsGalaxysOtherVariants) {
  EXPECT_EQ(embers("--scene galaxy --set variant=tiled --particles 256 --size 160x90 --frames 1 "
                   "--diagnose off",
                   as("shared-memory"))
                .status,
            0);
}

TEST_F(OtherMachine, ALaptopIsToldHowToReachItsFasterGpu) {
  const Json usual = galaxy_on(as("two-gpus"));
  EXPECT_TRUE(has(usual["device"]["name"], "Iris"));
  EXPECT_TRUE(has(usual["warnings"].dump(), "__NV_PRIME_RENDER_OFFLOAD=1"));
  const Json offloaded = report("--size 160x90 --particles 999 --frames 1 --diagnose off",
                                "__NV_PRIME_RENDER_OFFLOAD=1 " + as("two-gpus"));
  EXPECT_TRUE(has(offloaded["device"]["name"], "3060"));
  EXPECT_FALSE(has_warning(offloaded, "integrated-gpu"));
}

TEST_F(OtherMachine, AnIntegratedGpuLeavesTheHostItsMemory) {
  const Json run = galaxy_on(as("shared-memory"));
  EXPECT_EQ(run["resolved"]["particles"], 16 * 1024);
  EXPECT_EQ(run["resolved"]["interop"], "mapped");
  EXPECT_FALSE(has_warning(run, "integrated-gpu"));
  EXPECT_TRUE(
      has(embers("--frames 1 --particles 512Mi", as("shared-memory")).err, "has room for 7"));
}

TEST_F(OtherMachine, IntelsFusedUnitsDoNotWidenAWarp) {
  write_file(file("turn.cl"), R"(kernel void turn(global float* out) {
    out[get_global_id(0) * 512 + get_global_id(1)] = 1;
  })");
  const Json run = report(
      "explain --kernel turn.cl --global 512x512 --local-size 64x1 --arg out=buffer:float:256Ki",
      as("shared-memory"));
  EXPECT_TRUE(has(run["patterns"].dump(), "A warp of 16 "));
}

TEST_F(OtherMachine, AmdsOwnDriverWinsOverTheLayerAndKeepsItsAtomicsOffTheBus) {
  const Json run =
      report("--size 160x90 --particles 999 --frames 8 --diagnose off", as("amd-and-layer"));
  EXPECT_EQ(run["device"]["name"], "gfx1030");
  EXPECT_EQ(run["resolved"]["interop"], "copy");
  EXPECT_EQ(run["coverage"]["particles_on_screen"], 999);
  EXPECT_FALSE(has_warning(run, "different-gpus") || has_warning(run, "device-clock"));
}

}  // namespace
}  // namespace embers::test
