// A cause that nothing in app/ knows of.
#include "kernel/causes/sites.hpp"
#include "kernel/explain/explain.hpp"
#include "report/explanation_report.hpp"
#include "support/jobs.hpp"

namespace embers::test {
namespace {

struct BitCounting : LineCause {
  BitCounting() : LineCause({"bit-counting", "Bits that are counted"}) {}

  double cost(const Site& site, const Counts& /*counts*/) const override {
    return site.name == "popcount" ? 50 * site.warps : 0;
  }

  void describe(Pattern& pattern, const Site& /*leader*/, const Counts& counts,
                WarpShape /*warp*/) const override {
    pattern.text = "Counts by each work-item: " + count_for_each_item(pattern, counts) + ".";
    pattern.remedy = "Count once.";
  }

  // A loop whose turns change nothing is dropped.
  std::vector<Alteration> alterations(const SourceText& text, Sites sites, size_t) const override {
    Edits edits(text);
    for (const Site& site : sites) edits.replace(tokens_of(text, site).at(0), "0 * ");
    return way_of(edits, "with no counting");
  }
};

using NewCause = JobTest;

TEST_F(NewCause, IsFoundTimedWordedAndReported) {
  const Job job{
      .kernel = std::make_shared<KernelFile>(kernel_file_of(
          "k.cl",
          "__kernel void k(__global uint* v) {\n  uint w = v[get_global_id(0)];\n"
          "  for (int n = 0; n < 300; ++n) w += popcount(w);\n  v[get_global_id(0)] = w;\n}\n")),
      .global = "65536",
      .local = "64",
      .arguments = {"buffer:uint:65536:random"}};
  const Device device = list_devices().at(0);
  std::optional<Ceilings> ceilings = Ceilings{.copy_gb_s = 10, .gflops = 100, .launch_us = 5};
  Monitor monitor;
  Explanation explanation;
  explain_job(device, job, ceilings, monitor, explanation, std::array{the_cause<BitCounting>()});

  const Json finding = explanation_entry(explanation, ceilings)["findings"].at(0);
  EXPECT_EQ(finding["id"], "bit-counting");
  EXPECT_EQ(finding["line"], 3);
  EXPECT_GT(finding["gain"], 3);
  const std::string text = kernel_markdown(device.facts, explanation);
  EXPECT_TRUE(has(text, "1. Bits that are counted at k.cl:3: up to"));
  EXPECT_TRUE(has(text, "Counts by each work-item: 300. Measured with no counting."));
  EXPECT_TRUE(has(annotated_source(device.facts, {&explanation, 1}), "Count once."));
}

}  // namespace
}  // namespace embers::test
