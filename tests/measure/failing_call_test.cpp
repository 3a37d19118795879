// Each OpenCL call fails, one at a time. With EMBERS_EVERY_SITE set, it does so from each place
// that makes it, which takes much longer.
#include <fmt/format.h>

#include <map>
#include <set>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

struct Errand {
  const char* name;
  std::string arguments;
  const char* driver = "bad_driver";
  const char* mode = "";
  const char* limit = "";
};

const std::vector<Errand>& jobs() {
  const std::string demo =
      "--headless --particles 300 --frames 2 --size 64x48 --diagnose off --csv t.csv --screenshot "
      "s.png --save-state s.csv ";
  const char* few_sizes = "POCL_MAX_WORK_GROUP_SIZE=8";
  static const std::vector<Errand> all{
      {"Demo", demo},
      {"Sharing", demo, "sharing_driver"},
      {"Gpu", demo + "--renderer splat --interop copy", "bad_driver", "display-gpu"},
      {"Galaxy", demo + "--scene galaxy"},
      {"Collide", demo + "--scene collide"},
      {"Verdict", demo + "--diagnose on --frames 12", "bad_driver", "", few_sizes},
      {"Upload", "lab upload --size 64x64 --seconds 0"},
      {"ImageRead", "lab image-read --size 4096 --seconds 0"},
      {"Enqueue", "lab enqueue --size 3 --seconds 0"},
      {"Launch", "lab launch --size 300 --seconds 0", "bad_driver", "", few_sizes},
      {"Corners", "lab corners --size 64x48 --seconds 0"},
      {"SceneSweep", "sweep --headless --particles 300 --size 64x48 --seconds 0", "bad_driver", "",
       few_sizes},
      {"Sweep",
       "sweep --kernel k.cl --global 2 --arg buffer:float:2 --arg image:float4:2x1 --arg "
       "sampler:nearest --arg sub:out:0:1 --seconds 0"},
      {"Units", "sweep --job units.json --seconds 0"}};
  return all;
}

std::string function_of(const std::string& site) { return site.substr(0, site.find('@')); }

class FailingCalls : public ProgramTest {
 protected:
  Outcome run(const Errand& job, const std::string& plan) const {
    shell("rm -f s.csv ../sites ../failed");
    write_file(file("units.json"),
               R"({"format": 1, "kernel": "u.cl", "global": 1, "arguments": ["buffer:int:1"],
      "source": ["int one(void); kernel void k(global int* v) { *v = one(); }"],
      "units": [{"source": ["int one(void) { return 1; }"]}]})");
    // The watchdog asks about a kernel only if that is running when it wakes.
    write_file(
        file("k.cl"),
        fmt::format("__kernel void k(__global float* out, __read_only image2d_t in, sampler_t how, "
                    "__global float* part) {{ for (volatile int n = 0; n < {}; ++n) {{}}"
                    "out[get_global_id(0)] = read_imagef(in, how, (int2)(0)).x; }}",
                    plan == "FAIL=clGetEventInfo" ? 50'000'000 : 0));
    return embers(job.arguments, fmt::format("timeout -s KILL 120 env {} {} {}", plan, job.limit,
                                             stand_in(job.mode, {"failing_calls", job.driver})));
  }

  std::vector<std::string> sites_of(const Errand& job) const {
    const Outcome clean = run(job, "SITES=../sites");
    EXPECT_EQ(clean.status, 0) << clean.err;
    const std::string list = read_text(file("../sites"));
    const auto lines = split(trim(list), '\n');
    return {lines.begin(), lines.end()};
  }

  std::string state() const { return shell("cat s.csv").out; }

  // A run that claims success must have the right particles. Any other names the call.
  void expect_survives(const Errand& job, const std::string& site,
                       const std::string& right_state) const {
    Outcome outcome = run(job, "FAIL=" + site);
    // Whether a race warms a case up once more depends on the clock, and so do a few sites.
    if (!std::filesystem::exists(file("../failed")))
      outcome = run(job, "FAIL=" + function_of(site));
    SCOPED_TRACE(site + "\n" + outcome.err);
    EXPECT_TRUE(std::filesystem::exists(file("../failed")));
    EXPECT_EQ(shell("ls -A | grep -c part$").out, "0\n");
    if (outcome.status == 0) {
      EXPECT_TRUE(state() == right_state);
      return;
    }
    // An --arg that the device cannot make counts as bad input.
    EXPECT_EQ(outcome.status,
              has(outcome.err, "cannot make") || has(outcome.err, "refuses '") ? 2 : 1);
    EXPECT_TRUE(has(outcome.err, "embers: "));
    EXPECT_TRUE(has(outcome.err, "CL_OUT_OF_RESOURCES"));
  }
};

class FailingCallsIn : public FailingCalls, public testing::WithParamInterface<size_t> {};

TEST_P(FailingCallsIn, EndInTheRightResultOrAMessage) {
  const Errand& job = jobs()[GetParam()];
  const bool every_site = std::getenv("EMBERS_EVERY_SITE") != nullptr;
  std::set<std::string> covered;
  for (const std::string& site : GetParam() == 0 ? std::vector<std::string>() : sites_of(jobs()[0]))
    covered.insert(every_site ? site : function_of(site));

  // Else the last site of each function that the demo lacks, and for the demo the first too.
  std::set<std::string> chosen;
  std::map<std::string, std::string> last;
  const std::vector<std::string> sites = sites_of(job);
  for (const std::string& site : sites) {
    const std::string function = function_of(site);
    if (covered.contains(every_site ? site : function) && function != "clEnqueueNDRangeKernel")
      continue;
    if (every_site || (GetParam() == 0 && !last.contains(function))) chosen.insert(site);
    last[function] = site;
  }
  for (const auto& [function, site] : last) chosen.insert(site);
  ASSERT_FALSE(chosen.empty());
  fmt::print("failing {} of {} sites\n", chosen.size(), sites.size());
  const std::string right_state = state();
  for (const std::string& site : chosen) expect_survives(job, site, right_state);
}

INSTANTIATE_TEST_SUITE_P(Job, FailingCallsIn, testing::Range<size_t>(0, jobs().size()),
                         [](const auto& subject) { return jobs()[subject.param].name; });

TEST_F(FailingCalls, ReachEveryFunctionThatEmbersImports) {
  // The first is only for `external`, and the second for NVIDIA's registers. The worker is ended
  // before it would release its samplers. The demo shares no texture, so library_test fails those.
  std::set<std::string> reached{"clGetExtensionFunctionAddressForPlatform",
                                "clCreateProgramWithBinary", "clReleaseSampler",
                                "clCreateFromGLTexture", "clEnqueueCopyImageToBuffer"};
  for (const Errand& job : jobs()) {
    for (const std::string& site : sites_of(job)) reached.insert(function_of(site));
  }
  const std::string imports =
      shell(fmt::format("nm -Du {} | grep -o ' cl[A-Z][A-Za-z]*'", built("embers"))).out;
  EXPECT_TRUE(has(imports, "clFinish"));
  for (const std::string_view function : split(trim(imports), '\n'))
    EXPECT_TRUE(reached.contains(std::string(function))) << function;
}

}  // namespace
}  // namespace embers::test
