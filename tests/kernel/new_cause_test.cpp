// A cause that nothing in app/ knows of.
#include "base/files/output_file.hpp"
#include "kernel/causes/sites.hpp"
#include "kernel/explain/explain.hpp"
#include "report/explanation_report.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

struct HalfTurns : LineCause {
  HalfTurns() : LineCause({"half-turns", "Sines of half turns"}) {}

  double cost(const Site& site, const Counts& /*counts*/) const override {
    return site.name == "sinpi" ? 50 * site.warps : 0;
  }

  void describe(Pattern& pattern, const Site& /*leader*/, const Counts& counts,
                WarpShape /*warp*/) const override {
    pattern.text = "Sines by each work-item: " + count_for_each_item(pattern, counts) + ".";
    pattern.remedy = "Use a table.";
  }

  std::vector<Alteration> alterations(const Contest& contest, Sites sites) const override {
    Edits edits;
    for (const Node* call : nodes_of(*contest.source, sites)) edits.replace((*call)[0].span, {});
    return way_of(edits, "with no sine");
  }
};

using NewCause = JobTest;

TEST_F(NewCause, IsFoundTimedWordedAndReported) {
  write_file(file("k.cl"), R"(__kernel void k(__global float* v) {
    float w = v[get_global_id(0)];
    for (int n = 0; n < 100; ++n) w = 0.3f * sinpi(w) + 0.1f;
    v[get_global_id(0)] = w; })");
  const Job job{.kernel = std::make_shared<KernelFile>(load_kernel_file(file("k.cl"))),
                .global = "65536",
                .local = "64",
                .arguments = {"buffer:float:65536:random"}};
  const Device device = list_devices().at(0);
  std::optional<Ceilings> ceilings = Ceilings{.copy_gb_s = 10, .gflops = 100, .launch_us = 5};
  Monitor monitor;
  Explanation explanation;
  explain_job(device, job, ceilings, monitor, explanation, std::array{the_cause<HalfTurns>()});

  ASSERT_EQ(explanation.findings.size(), 1U) << kernel_markdown(device.facts, explanation);
  const Json finding = explanation_entry(explanation, ceilings)["findings"].at(0);
  EXPECT_EQ(finding["id"], "half-turns");
  EXPECT_EQ(finding["line"], 3);
  EXPECT_GT(finding["gain"], 1.4);
  const std::string text = kernel_markdown(device.facts, explanation);
  EXPECT_TRUE(has(text, "1. Sines of half turns at k.cl:3: "));
  EXPECT_TRUE(has(text, "Sines by each work-item: 100. Measured with no sine."));
  EXPECT_TRUE(has(annotated_source(device.facts, {&explanation, 1}), "Use a table."));
}

}  // namespace
}  // namespace embers::test
