// embers::interop from outside. `library_user` checks each path's pixels, sums and refusals itself.
#include <fmt/format.h>
#include <glad/vulkan.h>

#include "interop/trial.hpp"
#include "interop/vulkan.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

// A driver writes these whole, so less room than Khronos declares would spoil the stack.
static_assert(sizeof(interop::vk::PhysicalDeviceProperties) == sizeof(VkPhysicalDeviceProperties));
static_assert(sizeof(interop::vk::PhysicalDeviceIdProperties) ==
              sizeof(VkPhysicalDeviceIDProperties));
static_assert(sizeof(interop::vk::PhysicalDeviceMemoryProperties) ==
              sizeof(VkPhysicalDeviceMemoryProperties));
static_assert(sizeof(interop::vk::MemoryRequirements) == sizeof(VkMemoryRequirements));

class Library : public DisplayTest {
 protected:
  Outcome use(const std::string& path, const std::string& prefix = "") const {
    return shell(fmt::format("{} {} {}", prefix, built("library_user"), path));
  }
  std::string report_of(const std::string& path, const std::string& prefix = "") const {
    const Outcome outcome = use(path, prefix);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }
  static std::string sharing(const std::string& mode = "") {
    return stand_in(mode, {"sharing_driver"});
  }
};

TEST_F(Library, FallsBackAndSaysWhy) {
  EXPECT_TRUE(has(report_of(""),
                  "  gl-sharing: the device lacks cl_khr_gl_sharing.\n"
                  "  external: the device lacks cl_khr_external_memory_opaque_fd.\n"
                  "  mapped: taken\n"
                  "  copy: not tried, as mapped works.\n"));
}

TEST_F(Library, LeavesOtherContextsAloneAndOutlivesItsOwn) { report_of("mapped windows"); }

TEST_F(Library, Copies) {
  EXPECT_TRUE(has(report_of("copy"), "mapped: not tried, as copy was asked for.\n  copy: taken"));
}

TEST_F(Library, SharesWhereTheDriverCan) {
  const Outcome outcome = use("", sharing("counts-textures"));
  EXPECT_TRUE(outcome.status == 0 && has(outcome.out, "gl-sharing: taken")) << outcome.err;
  EXPECT_TRUE(has(outcome.err, "wrapped a texture of 37x5"));
}

TEST_F(Library, SendsTexturesThroughABufferWhereTheyCannotBeShared) {
  for (const char* mode : {"no-textures", "blank-textures"})
    EXPECT_TRUE(has(report_of("", sharing(mode)), "gl-sharing: taken")) << mode;
}

TEST_F(Library, ImportsVulkansMemory) {
  EXPECT_TRUE(has(report_of("", stand_in("", {"external_driver"})), "external: taken"));
}

TEST_F(Library, PassesOverADriverThatRefusesOrWritesNothing) {
  EXPECT_TRUE(has(report_of("", sharing("refuse")), "(-1000).\n"));
  EXPECT_TRUE(has(report_of("", sharing("silent")), "gl-sharing: the driver accepts it, but"));
}

TEST_F(Library, GetsRoundAFailedCallOnATextureOrNamesIt) {
  const std::string failing = stand_in("", {"failing_calls", "sharing_driver"});
  report_of("", "FAIL=clCreateFromGLTexture " + failing);
  ASSERT_TRUE(std::filesystem::remove(file("../failed")));
  const Outcome outcome = use("copy", "FAIL=clEnqueueCopyImageToBuffer " + failing);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "clEnqueueCopyImageToBuffer"));
}

TEST_F(Library, RefusesANamedPathThatCannotWork) {
  const Outcome outcome = use("gl-sharing");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "gl-sharing: the device lacks cl_khr_gl_sharing."));
}

TEST_F(Library, ItsExampleRuns) {
  const Outcome outcome = shell(built("interop_library") + " --frames 2");
  EXPECT_TRUE(outcome.status == 0 && has(outcome.out, "taken")) << outcome.err;
}

TEST_F(Library, GivesTheDemoTheSamePictureThroughVulkansMemory) {
  for (const std::string path : {"external", "copy"}) {
    report(fmt::format("--particles 20011 --frames 6 --size 320x200 --ui none --renderer points "
                       "--interop {0} --screenshot {0}.png",
                       path),
           stand_in("", {"external_driver"}));
  }
  EXPECT_EQ(mean_difference(read_png(file("external.png")), read_png(file("copy.png"))), 0);
}

TEST(PathChoice, TakesExternalOnlyIfItIsClearlyQuicker) {
  using interop::Path;
  const auto chosen = [](bool shares_memory, std::map<Path, double> working) {
    return interop::choose_path(shares_memory, [&](Path path) {
      return working.contains(path) ? interop::Trial{"", working[path]} : interop::Trial{"no"};
    });
  };
  EXPECT_EQ(chosen(false, {{Path::gl_sharing, 1}, {Path::external, 0.95}}), Path::gl_sharing);
  EXPECT_EQ(chosen(false, {{Path::gl_sharing, 1}, {Path::external, 0.85}}), Path::external);
  EXPECT_EQ(chosen(false, {{Path::mapped, 0}, {Path::copy, 0}}), Path::copy);
  EXPECT_EQ(chosen(true, {{Path::mapped, 0}, {Path::copy, 0}}), Path::mapped);
  EXPECT_EQ(chosen(true, {}), std::nullopt);
}

}  // namespace
}  // namespace embers::test
