// Decisions about the machine, on described machines; and the platform layer.
#include <csignal>

#include "base/error.hpp"
#include "base/files/output_file.hpp"
#include "demo/sharing/device_choice.hpp"
#include "demo/status/frame_verdict.hpp"
#include "measure/device/opencl.hpp"
#include "measure/verdict/warnings.hpp"
#include "support/program.hpp"
#include "support/run_child.hpp"

namespace embers::test {
namespace {

using namespace std::chrono_literals;

std::vector<DeviceFacts> laptop() {
  return {
      {.name = "pthread-Core i7", .platform = "Portable Computing Language", .compute_units = 128},
      {.name = "NVIDIA GeForce RTX 3060",
       .vendor = "NVIDIA Corporation",
       .type = DeviceType::gpu,
       .compute_units = 30},
      {.name = "Intel(R) Iris(R) Xe Graphics",
       .vendor = "Intel(R) Corporation",
       .type = DeviceType::gpu,
       .compute_units = 96}};
}

TEST(DeviceChoice, PrefersTheGpuThatDrivesTheWindow) {
  EXPECT_EQ(
      choose_device(laptop(), "", {"NVIDIA Corporation", "NVIDIA GeForce RTX 3060/PCIe/SSE2"}), 1U);
  EXPECT_EQ(choose_device(laptop(), "", {"Intel", "Mesa Intel(R) Xe Graphics (TGL GT2)"}), 2U);
  EXPECT_NE(choose_device(laptop(), "", {"Mesa", "llvmpipe", "", true}), 0U);

  std::vector twins(2, laptop()[1]);
  twins[1].uuid = Uuid{7};
  EXPECT_EQ(choose_device(twins, "", {.uuid = Uuid{7}}), 1U);
}

TEST(DeviceChoice, TakesAnIndexOrPartOfAName) {
  EXPECT_EQ(choose_device(laptop(), "0", {}), 0U);
  EXPECT_EQ(choose_device(laptop(), "geFORCE", {}), 1U);
  EXPECT_EQ(choose_device(laptop(), "3060", {}), 1U);
  EXPECT_THROW(choose_device(laptop(), "3", {}), InputError);
}

TEST(DeviceChoice, PassesOverSoftwareThatCallsItselfAGpu) {
  const std::vector<DeviceFacts> devices{
      {.name = "Microsoft Basic Render Driver", .platform = "OpenCLOn12", .type = DeviceType::gpu},
      laptop()[0]};
  EXPECT_EQ(choose_device(devices, "", {}), 1U);
}

TEST(Warnings, NameEachSystemsOwnPackage) {
  const GlFacts intel{"Intel", "Mesa Intel(R) UHD"};
  EXPECT_TRUE(has(driver_advice(intel, "fedora "), "dnf install intel-compute-runtime"));
  EXPECT_TRUE(has(driver_advice({"AMD", "Radeon"}, "manjaro arch "), "pacman -S opencl-mesa"));
  EXPECT_TRUE(has(driver_advice({"NVIDIA", "GeForce"}, "ubuntu debian "), "libnvidia-compute"));
  EXPECT_FALSE(has(driver_advice(intel, "windows"), "sudo"));
}

TEST(Warnings, NameTheDriverThatAGpuLacks) {
  const std::vector cpu_only{laptop()[0]};
  const auto advice = [&](const GlFacts& gl) { return driver_warnings(gl, cpu_only).at(0); };
  EXPECT_EQ(advice({"AMD", "AMD Radeon RX 6600"}).id, "no-gpu-driver");
  EXPECT_TRUE(has(advice({"AMD", "AMD Radeon RX 6600"}).text, "RUSTICL_ENABLE=radeonsi"));
  EXPECT_TRUE(has(advice({"Intel", "Mesa Intel(R) UHD"}).text, "intel-opencl-icd"));
  EXPECT_TRUE(has(advice({"NVIDIA Corporation", "GeForce"}).text, "nvidia"));
  EXPECT_TRUE(has(driver_advice({"NVIDIA", "GeForce"}, "debian "), "nvidia-opencl-icd"));
  EXPECT_TRUE(driver_warnings({"Intel", "Mesa Intel(R) UHD"}, laptop()).empty());
}

TEST(Warnings, CoverWhatDistortsAFigure) {
  Status status{
      .devices = laptop(), .resolved = {.local_size = 64}, .limits = {.preferred_multiple = 32}};
  EXPECT_TRUE(setup_warnings(status, {}).empty());
  status.resolved = {.local_size = 16, .build = Build::debug};
  std::string ids;
  for (const Warning& warning : setup_warnings(status, {.debug_build = true, .debugger = true}))
    ids += warning.id + " ";
  EXPECT_EQ(ids, "debug-kernel debug-host debugger local-size ");
}

TEST(ClErrors, HaveTheirNames) {
  EXPECT_EQ(cl_error_name(CL_OUT_OF_RESOURCES), "CL_OUT_OF_RESOURCES (-5)");
  EXPECT_EQ(cl_error_name(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
            "CL_KERNEL_ARG_INFO_NOT_AVAILABLE (-19)");
  EXPECT_EQ(cl_error_name(CL_INVALID_WORK_GROUP_SIZE), "CL_INVALID_WORK_GROUP_SIZE (-54)");
  EXPECT_EQ(cl_error_name(CL_INVALID_DEVICE_PARTITION_COUNT),
            "CL_INVALID_DEVICE_PARTITION_COUNT (-68)");
  EXPECT_EQ(cl_error_name(-9999), "vendor error -9999");
}

TEST(ChildProcess, ReportsHowItEnded) {
  const ChildResult exited =
      run_child("/bin/sh", {"-c", R"(echo "$0"; echo b >&2; exit 3)", "$a *"}, 60s);
  EXPECT_EQ(std::tuple(exited.end, exited.code, exited.output),
            std::tuple(ChildResult::End::exited, 3, "$a *\nb\n"));
  const ChildResult crashed = run_child("/bin/sh", {"-c", "kill -KILL $$"}, 60s);
  EXPECT_EQ(std::tuple(crashed.end, crashed.code), std::tuple(ChildResult::End::crashed, SIGKILL));
  EXPECT_EQ(run_child("/bin/sh", {"-c", "exec sleep 600"}, 50ms).end, ChildResult::End::timed_out);
}

using Files = ProgramTest;

TEST_F(Files, AreReplacedWholeOrNotAtAll) {
  write_file(file("kept"), "old");
  OutputFile(file("kept")).write("never committed");
  EXPECT_EQ(read_text(file("kept")), "old");
  EXPECT_EQ(files(), std::vector<std::string>{"kept"});

  std::filesystem::create_symlink("kept", file("link"));
  write_file(file("link"), "new");
  EXPECT_EQ(read_text(file("kept")), "new");
  EXPECT_THROW(write_file("/dev/full", "more"), Error);
  EXPECT_TRUE(std::filesystem::is_character_file("/dev/full"));
}

}  // namespace
}  // namespace embers::test
